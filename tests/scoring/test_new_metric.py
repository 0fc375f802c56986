"""A metric is one module: a copy of the package gets one, and nothing else is changed."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import cloudir
from tests.support.publishing import parsed, texts_in

MODULE = """
from cloudir.scoring.scorer import Declaration, Score, Scorer

DECLARATION = Declaration("Brevity", "falls by one for each word", least_correct=90)


def scorer(settings):
    def score(pairs):
        return [Score(max(100 - len(pair.answer.split()), 0)) for pair in pairs]

    return Scorer("brevity", "brevity|1", score)
"""


@pytest.mark.slow
def test_a_new_module_is_scored_ranked_compared_tabled_and_published(evaluated, tmp_path):
    package = shutil.copytree(Path(cloudir.__file__).parent, tmp_path / "code" / "cloudir")
    (package / "scoring" / "metrics" / "brevity.py").write_text(MODULE)

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(package.parent)}
        done = subprocess.run(
            [sys.executable, *arguments],
            env=environment,
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert "brevity" in run("-m", "cloudir", "evaluate")
    with (evaluated / "cloudir.toml").open("a") as file:
        file.write('[scoring]\nrank_by = "brevity"\n')
    assert "labels, by brevity" in run("-m", "cloudir", "leaderboard")
    compared = run("-m", "cloudir", "compare", "constant", "copy-input", "--format", "json")
    first = json.loads(compared)[0]
    assert (first["metric"], first["comparisons"]) == ("brevity", 2)
    run("-m", "cloudir", "tables", "tables")
    assert "brevity_top5" in (tmp_path / "tables" / "rq1.csv").read_text()
    run("-m", "cloudir", "release", "create", "v1")  # which writes the site
    assert (
        texts_in(parsed(evaluated / "site" / "index.html"), ".top p + p small")[0]
        == "Brevity score"
    )
    assert "falls by one for each word" in (evaluated / "site" / "method.html").read_text()
