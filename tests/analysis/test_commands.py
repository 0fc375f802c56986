"""leaderboard, compare and tables, on the sample with the baselines and made-up models."""

import csv
import json
import shutil
from datetime import date

import polars as pl
import pytest

import cloudir as package
from cloudir.scoring.metrics import METRICS
from cloudir.scoring.pinning import freeze
from cloudir.settings import load_settings
from cloudir.store.engine import run
from tests.support.answers import add_answers

LONG_NAME = "deepseek-r1-distill-qwen-32b"
FREEZE_ITEMS = """
INSERT INTO internal.release_items BY NAME
SELECT 'v1' AS release, item_id, version, source, vendor, incident_id, task, tier, split, started_at
FROM internal.current_items ORDER BY item_id {order}
"""


def half(item):
    return [item.reference[: len(item.reference) // 2]]


@pytest.fixture(scope="module")
def with_models(tmp_path_factory, evaluated_once):
    path = shutil.copytree(evaluated_once, tmp_path_factory.mktemp("models"), dirs_exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CLOUDIR_HOME", str(path))
        known = {"cutoff": date(2026, 3, 1), "open_weights": True, "dollars": 0.25}
        add_answers(LONG_NAME, half, **known)
        add_answers(LONG_NAME, lambda item: [item.reference], mode="icl", **known)
        add_answers("refuser", lambda item: [(item.reference, "refused"), *"abcd", item.reference])
        both = "rouge_l", "match"
        add_answers("picky", lambda item: half(item) * (item.source == "orvane"), metrics=both)
    return path


@pytest.fixture
def ask(home, with_models, cloudir):
    shutil.copytree(with_models, home, dirs_exist_ok=True)

    def rows(*arguments):
        result = cloudir(*arguments, "--format", "json")
        assert result.code == 0, result.err
        return json.loads(result.out)

    return rows


def change(store, sql):
    with store.transaction() as session:
        run(session.connection, sql)
    store.publish()


def table_rows(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def test_the_command_and_the_view_agree(ask, sql):
    names = ("model", "mode", "task", "metric", "top1", "top5", "items", "coverage")
    view = sql(f"SELECT {', '.join(names)} FROM leaderboard WHERE source = 'all'")
    board = {tuple(row[name] for name in names[:4]): row for row in ask("leaderboard")}
    assert len(view) == 46
    for row in view:
        assert [board[row[:4]][name] for name in names[4:]] == pytest.approx(row[4:], abs=1e-4)


def test_refusals_score_nothing_and_cost_and_failures_are_shown(ask):
    board = ask("leaderboard", "--task", "root_cause", "--mode", "zero-shot", "--metric", "rouge_l")
    rows = {row["model"]: row for row in board}
    refuser, best = rows["refuser"], rows[LONG_NAME]
    assert (refuser["top1"], refuser["answers"], refuser["failed"]) == (0, 5, 0.1667)
    assert refuser["top5"] < 20, "the sixth answer must not count"
    assert (best["rank"], best["answers"], best["dollars"]) == (1, 1, best["items"] / 4)
    assert (board[-1]["model"], board[-1]["rank"]) == ("picky", None)


def test_the_table_fits_and_shows_every_metric_and_the_unranked(ask, cloudir):
    out = cloudir("leaderboard").out
    assert max(map(len, out.splitlines())) <= 100
    assert all(word in out for word in (*METRICS, "picky", "n=", "root_cause, icl", "margin"))
    assert "…" not in out


@pytest.mark.parametrize(
    ("options", "condition"),
    [
        (["--source", "orvane"], "source = 'orvane'"),
        (["--since", "2026-02-01", "--until", "2026-05-31"], "month(started_at) IN (2, 3, 4, 5)"),
        (["--after-cutoff"], "started_at >= '2026-03-02'"),
        (["--failure-type", "odd"], "failure_type = 'odd'"),
        (["--tier", "consensus"], "false"),
    ],
)
def test_a_filter_chooses_items(ask, store, sql, options, condition):
    change(store, "UPDATE internal.proposals SET failure_type = 'odd' WHERE label_id < '8'")
    rows = ask("leaderboard", "--metric", "bleu4", "--mode", "zero-shot", *options)
    if "--since" in options:
        condition += " AND year(started_at) = 2026"
    [(expected, every)] = sql(
        f"SELECT count(*) FILTER ({condition}), count(*) FROM internal.current_items"
    )
    assert sum(row["items"] for row in rows if row["model"] == "constant") == expected < every
    assert expected or condition == "false"


@pytest.mark.parametrize(
    "options", [["--open-weights"], ["--after-cutoff"], ["--model", LONG_NAME]]
)
def test_a_filter_on_models_keeps_the_baselines(ask, options):
    models = {row["model"] for row in ask("leaderboard", *options)}
    assert models == {LONG_NAME, "constant", "copy-input", "nearest-incident"}


@pytest.mark.parametrize(("by", "column"), [("cutoff", "excess"), ("month", "month")])
def test_scores_over_time(ask, cloudir, by, column):
    assert any(row[column] for row in ask("leaderboard", "--by", by))
    assert column in cloudir("leaderboard", "--by", by).out


@pytest.mark.parametrize(
    ("command", "told"),
    [
        (["leaderboard", "--release", "v9"], "no release named 'v9'"),
        (["leaderboard", "--tier", "concensus"], "Did you mean consensus?"),
        (["leaderboard", "--since", "2026-02-01", "--until", "2026-01-01"], "is after --until"),
        (["leaderboard", "--since", "03/04/2026"], "is not a date"),
        (["compare", "constant", "refusr"], "Did you mean refuser?"),
        (["compare", "constant", "refuser:few-shot"], "no mode named"),
        (["compare", "refuser"], "no scored item in common"),
        (["compare", "constant"], "is a baseline"),
        (["leaderboard", "--balanced", "--source", "orvane"], "Leave out --source"),
        (["judge"], "No judge is named"),
    ],
)
def test_a_mistake_is_named(ask, cloudir, command, told):
    result = cloudir(*command)
    assert (result.code, result.out) == (2, "")
    assert told in result.err


def test_compare_says_what_it_can_and_cannot_tell(ask, cloudir):
    first, row = ask("compare", LONG_NAME, "--task", "root_cause")
    assert (first["metric"], row["metric"]) == ("match", "rouge_l")
    assert (row["a_mode"], row["b_mode"], row["a_top1"]) == ("icl", "zero-shot", 100)
    assert "A is better" in cloudir("compare", LONG_NAME, "constant").out
    assert "cannot tell apart" in cloudir("compare", LONG_NAME, "picky").out


def test_the_tables_hold_the_leaderboards_figures(ask, cloudir, tmp_path):
    assert cloudir("tables", tmp_path / "out").code == 0
    assert len(list((tmp_path / "out").iterdir())) == 18
    board = ask("leaderboard", "--task", "mitigation", "--metric", "rouge_l")
    rq2, rq3 = (table_rows(tmp_path / "out" / f"{name}.csv") for name in ("rq2", "rq3"))
    assert {r["model"]: float(r["rouge_l_top1_low"]) for r in rq2 if r["source"] == "all"} == {
        row["model"]: row["top1_low"] for row in board if row["mode"] == "zero-shot"
    }
    [paired] = ask("compare", LONG_NAME, "--task", "mitigation", "--metric", "rouge_l")
    assert ("match_top1" in rq2[0], "match_top5" in rq2[0]) == (True, False)
    assert "match_gain" in rq3[0]
    key = {"task": "mitigation", "source": "all", "model": LONG_NAME, "score": "top1"}
    [row] = [row for row in rq3 if key.items() <= row.items()]
    assert float(row["rouge_l_zero_shot"]) == paired["b_top1"]
    assert float(row["rouge_l_gain"]) == paired["difference"]


def test_a_private_source_stands_alone_and_only_where_named(ask, cloudir, store, sql, tmp_path):
    change(store, "UPDATE internal.sources SET private = true WHERE source = 'orvane'")
    [(public,)] = sql("SELECT count(*) FROM items WHERE source <> 'orvane'")
    rows = ask("leaderboard", "--metric", "rouge_l")
    assert {row["source"] for row in rows if row["model"] == "picky"} == {"orvane"}
    cloudir("tables", tmp_path / "public")
    texts = "".join(path.read_text("utf-8") for path in (tmp_path / "public").iterdir())
    assert "orvane" not in texts
    assert "picky" not in texts
    total = table_rows(tmp_path / "public" / "dataset.csv")[-1]
    assert int(total["root_causes"]) + int(total["mitigations"]) == public
    cloudir("tables", tmp_path / "named", "--source", "orvane")
    assert {row["source"] for row in table_rows(tmp_path / "named" / "rq1.csv")} == {"orvane"}
    assert len(package.load_items()) == public
    assert set(package.load_items(source="orvane")["source"]) == {"orvane"}


def test_a_release_keeps_its_figures_later_and_in_another_home(
    ask, store, home, with_models, monkeypatch, tmp_path
):
    def release_board(store, order):
        with store.transaction() as session:
            frozen = {"asking": "{}", "scoring": json.dumps(freeze(load_settings()))}
            session.append("releases", [{"release": "v1", "content_hash": "x"} | frozen])
            run(session.connection, FREEZE_ITEMS.format(order=order))
        add_answers("m", half, release="v1")
        return ask("leaderboard", "--release", "v1")

    first = release_board(store, "ASC")
    change(store, "DELETE FROM internal.labels")
    assert ask("leaderboard", "--release", "v1") == first
    assert ask("leaderboard") == first  # with no items left, the home uses its release
    assert len(package.load_items(release="v1")) == sum(row["items"] for row in first) > 0
    monkeypatch.setenv("CLOUDIR_HOME", str(shutil.copytree(with_models, tmp_path / "second")))
    assert release_board(type(store)(tmp_path / "second"), "DESC") == first


def test_answers_to_other_prompts_leave_the_board(ask, store, sql):
    change(store, "UPDATE internal.setups SET prompts = 'old' WHERE model = 'refuser'")
    asked = {model for (model,) in sql("SELECT DISTINCT model FROM predictions")}
    assert "refuser" not in asked
    assert {row["model"] for row in ask("leaderboard")} == asked


def test_connect_reads_and_cannot_write(ask, home):
    with package.connect(home) as connection:
        assert connection.sql("FROM items").pl().columns == package.load_items().columns
        with pytest.raises(Exception, match="read-only"):
            run(connection, "DELETE FROM internal.answers")


def test_without_match_the_board_says_that_it_ranks_by_rouge_l(ask, cloudir, store):
    result = cloudir("leaderboard")
    assert ("by match" in result.out, "ROUGE-L" in result.err) == (True, False)
    change(store, "DELETE FROM internal.pair_scores WHERE signature LIKE 'match|%'")
    result = cloudir("leaderboard")
    assert ("match" in result.out, "by rouge_l" in result.out) == (False, True)
    assert "Ranked by ROUGE-L" in result.err
    assert "rouge_l by the month" in cloudir("leaderboard", "--by", "month").out


def test_a_release_made_before_match_keeps_its_own_metrics(ask, cloudir, store):
    scoring = freeze(load_settings())
    del scoring["signatures"]["match"]
    with store.transaction() as session:
        frozen = {"asking": "{}", "scoring": json.dumps(scoring)}
        session.append("releases", [{"release": "v1", "content_hash": "x"} | frozen])
        run(session.connection, FREEZE_ITEMS.format(order="ASC"))
    add_answers("m", half, release="v1", metrics=("rouge_l", "match"))
    assert {row["metric"] for row in ask("leaderboard", "--release", "v1")} == {"rouge_l"}
    assert "older than that metric" in cloudir("leaderboard", "--release", "v1").err


def test_match_is_checked_against_peoples_reviews(ask, cloudir, store, sql):
    assert "match is unchecked" in " ".join(cloudir("leaderboard").err.split())
    # Of the answers that copy their reference, which match accepts, people accept the root causes.
    change(
        store,
        "INSERT INTO internal.reviews BY NAME "
        "SELECT version, reference_hash AS answer_hash, 'reader' AS author, "
        "if(task = 'root_cause', 'correct_precise', 'hallucination') AS verdict "
        "FROM internal.current_items WHERE split = 'test'",
    )
    [(count, share)] = sql(
        "SELECT count(*), avg((task = 'root_cause')::INT) FROM items WHERE split = 'test'"
    )
    rows = {row["metric"]: row for row in ask("leaderboard")}
    assert (rows["match"]["metric_checked"], rows["bleu4"]["metric_checked"]) == (count, 0)
    assert rows["match"]["metric_agreement"] == pytest.approx(share)
    assert f"on {share:.0%} of {count} verdicts" in " ".join(cloudir("leaderboard").err.split())


def test_python_gets_the_commands_rows(ask):
    frame = package.leaderboard()
    assert json.loads(frame.write_json()) == ask("leaderboard")
    months = package.leaderboard(by="month", source="orvane", since="2026-01-01", metric="match")
    options = "--by", "month", "--source", "orvane", "--since", "2026-01-01", "--metric", "match"
    assert json.loads(months.write_json()) == ask("leaderboard", *options) != []
    empty = package.leaderboard(tier="consensus")
    assert (len(empty), empty.schema, frame.schema["cutoff"]) == (0, frame.schema, pl.Date)
    for mistake in ({"task": "cause"}, {"since": "3/4/26"}, {"by": "day"}, {"sample": 0}):
        with pytest.raises(package.CloudirError):
            package.leaderboard(**mistake)


def test_a_second_home_that_imports_the_answers_gets_the_same_board(
    ask, cloudir, store, with_models, monkeypatch, tmp_path
):
    def board():
        rows = ask("leaderboard", "--source", "all")
        apart = dict.fromkeys(("dollars", "imported", "near_copies", "marks"))
        return [row | apart for row in rows if row["metric"] in ("match", "rouge_l")]

    def copy_of(name, sql):
        monkeypatch.setenv("CLOUDIR_HOME", str(shutil.copytree(with_models, tmp_path / name)))
        change(type(store)(tmp_path / name), sql)

    hide = "UPDATE internal.sources SET private = true WHERE source = 'orvane';"
    change(store, hide)
    first = board()
    assert cloudir("export", tmp_path / "out", "--format", "answers").code == 0
    files = {path.name: path.read_text() for path in (tmp_path / "out").iterdir()}
    assert (len(files), "orvane" in str(files)) == (4, False)
    gone = "WHERE model IN (SELECT model FROM internal.models WHERE NOT is_baseline);"
    tables = "questions", "setups", "models"
    copy_of("second", hide + "".join(f"DELETE FROM internal.{name} {gone}" for name in tables))
    assert cloudir("import", "answers", tmp_path / "out", "--model", "one").code == 2
    assert "baselines" in cloudir("export", tmp_path / "none", "--format", "answers").err
    result = cloudir("import", "answers", tmp_path / "out")
    assert result.code == 0, result.err
    assert board() == first
    assert {"refuser", LONG_NAME} < {row["model"] for row in first}
