"""How long `cloudir leaderboard` takes, from start to exit, as the store grows tenfold.

    python benchmarks/leaderboard.py HOME [--items 2000]

HOME is a crawled home, and is only read. In a scratch copy its sources are repeated until there
are enough items. Eight models then answer every item ten times in both modes, no two answers alike,
beside three baselines, with made-up scores by every metric.
"""

import argparse
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from duckdb import DuckDBPyConnection

from cloudir.scoring.metrics import METRICS
from cloudir.store.engine import run
from cloudir.store.live import Store

RESULT_TABLES = ("models", "setups", "metrics", "questions", "usage", "answers", "pair_scores")
RESULTS = f"""
DELETE FROM internal.proposals WHERE (version, task) NOT IN (
    SELECT (version, task) FROM internal.current_items ORDER BY item_id LIMIT {{items}}
);
INSERT INTO internal.models (model, is_baseline, open_weights)
SELECT 'model-' || range, range >= 8, true FROM range(11);
INSERT INTO internal.setups (release, model, setup) SELECT '', model, 's' FROM internal.models;
INSERT INTO internal.metrics
SELECT '', name, name, if(name = 'match', 1, 5) FROM unnest({list(METRICS)}) AS _(name);
-- Without their keys, which a reader never uses and which take minutes to build.
CREATE OR REPLACE TABLE internal.questions AS FROM internal.questions;
CREATE OR REPLACE TABLE internal.answers AS FROM internal.answers;
CREATE OR REPLACE TABLE internal.pair_scores AS FROM internal.pair_scores;
INSERT INTO internal.questions
SELECT '', model, 's', mode, item_id, input_hash, sha256(model || mode || item_id)[:16], now()
FROM internal.models, unnest(['zero-shot', 'icl']) AS _(mode), internal.current_items
WHERE mode = 'zero-shot' OR NOT is_baseline;
INSERT INTO internal.usage
    (model, purpose, request, prompt_tokens, cached_tokens, completion_tokens, dollars)
SELECT model, mode, request, 300, 0, 600, 0.005 FROM internal.questions;
INSERT INTO internal.answers (request, sample, rank, ranked_by, text, answer_hash, words, outcome)
SELECT request, n, n, 'logprob', 'An answer.', sha256(request || n)[:16], 40, 'ok'
FROM internal.questions, range(1, 11) AS _(n)
ORDER BY request, n;
INSERT INTO internal.pair_scores (answer_hash, reference_hash, context, signature, score)
SELECT
    answer_hash, reference_hash, if(metric = 'match', context, ''), signature,
    hash(answer_hash, signature) % 100000 / 2500
FROM internal.questions
JOIN internal.answers USING (request)
JOIN internal.benchmark_items USING (release, item_id)
JOIN internal.metrics USING (release)
WHERE rank <= ranks
ORDER BY signature, reference_hash, answer_hash;
"""
# What tells one copy's rows from another's.
RENAMED = ("source", "label_id", "version")


def repeat_sources(connection: DuckDBPyConnection, copies: int) -> None:
    tables = connection.sql(
        "SELECT table_name, list(column_name) FROM duckdb_columns() WHERE schema_name = 'internal' "
        "AND table_oid IN (SELECT table_oid FROM duckdb_tables()) AND table_name <> 'format' "
        "GROUP BY ALL"
    ).fetchall()
    for table, columns in tables:
        if renamed := [f"{name} || '-' || n AS {name}" for name in RENAMED if name in columns]:
            run(
                connection,
                f"INSERT OR IGNORE INTO internal.{table} SELECT original.* REPLACE "
                f"({', '.join(renamed)}) FROM internal.{table} original, range(1, {copies}) _(n)",
            )


def fill(crawled: Path, home: Path, items: int) -> int:
    shutil.copytree(crawled / "store", home / "store", ignore=shutil.ignore_patterns("vault*"))
    with Store(home).transaction() as session:
        for table in RESULT_TABLES:
            run(session.connection, f"DELETE FROM internal.{table}")
        [(present,)] = session.connection.sql("SELECT count(*) FROM items").fetchall()
        repeat_sources(session.connection, math.ceil(items / present))
        run(session.connection, RESULTS.format(items=items))
        [(made,)] = session.connection.sql("SELECT count(*) FROM items").fetchall()
    Store(home).publish()
    return made


def clocks() -> tuple[float, float]:
    """The time on the wall, and the CPU time of the commands that have ended."""
    used = os.times()
    return time.perf_counter(), used.children_user + used.children_system


def seconds(home: str) -> list[float]:
    """The best of three runs, by both clocks."""
    command = [sys.executable, "-m", "cloudir", "leaderboard"]
    environment, runs = os.environ | {"CLOUDIR_HOME": str(home)}, []
    for _ in range(3):
        start = clocks()
        shown = subprocess.run(command, check=True, env=environment, capture_output=True, text=True)
        runs.append([end - begun for begun, end in zip(start, clocks(), strict=True)])
        assert shown.stdout.count("model-0") == 4, "both tasks and modes should have a board"
    return [min(clock) for clock in zip(*runs, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("--items", type=int, default=2000)
    options = parser.parse_args()
    times = []
    for items in (options.items, 10 * options.items):
        with tempfile.TemporaryDirectory() as scratch:
            made = fill(options.home, Path(scratch), items)
            times.append(seconds(scratch))
        print("{:,} items: {:.2f} s, {:.2f} s of CPU".format(made, *times[-1]), flush=True)
    ratios = (large / small for small, large in zip(*times, strict=True))
    print("ten times the data: {:.1f} times as long, {:.1f} times the CPU".format(*ratios))


if __name__ == "__main__":
    main()
