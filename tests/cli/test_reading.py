import json
import os
import subprocess
import sys

import pytest

from cloudir.store.files import job_lock


@pytest.mark.parametrize(
    "command", [["--help"], ["status"], ["leaderboard"], ["sql", "FROM items"]]
)
def test_reading_imports_nothing_heavy(evaluated, command):
    run = [sys.executable, "-X", "importtime", "-m", "cloudir", *command]
    imports = subprocess.run(run, capture_output=True, text=True, check=True).stderr
    modules = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "duckdb" in modules
    assert not modules & {"prefect", "torch", "great_expectations", "openai"}


@pytest.mark.parametrize("command", [["status"], ["leaderboard"], ["sql", "FROM incidents"]])
def test_tables_fit_100_columns(evaluated, cloudir, command):
    assert 20 < max(map(len, cloudir(*command).out.splitlines())) <= 100


def test_the_help_opens_with_what_a_newcomer_needs(cloudir):
    shown = cloudir("--help").out
    assert shown.index("Run the benchmark") < shown.index("Read the") < shown.index("Operate")


def test_the_leaderboard_ranks_the_baselines(evaluated, cloudir):
    rows = json.loads(cloudir("leaderboard", "--format", "json").out)
    assert {row["model"] for row in rows} == {"constant", "copy-input", "nearest-incident"}
    assert all(0 <= row["top1"] <= (row["top5"] or 99) < 100 and row["rank"] for row in rows)
    copied = [r["top1"] for r in rows if (r["model"], r["metric"]) == ("copy-input", "match")]
    assert copied == pytest.approx([0, 0], abs=5)


@pytest.mark.parametrize(
    ("command", "told"),
    [
        (["sql", "SELEC 1"], "syntax error"),
        (["sql", "FROM nothing_here"], "nothing_here"),
        (["sql", "DELETE FROM internal.revisions"], "only reads"),
        (["evaluate", "--model", "constnat"], "Did you mean constant?"),
        (["crawl", "--source", "gitlab"], "no source named 'gitlab'"),
    ],
)
def test_bad_input_is_named_and_exits_2(home, cloudir, command, told):
    result = cloudir(*command)
    assert (result.code, result.out) == (2, "")
    assert told in result.err


def test_text_stays_text_in_a_spreadsheet_and_a_terminal(home, cloudir):
    query = "SELECT '=1+1' AS formula, '[bold]x' || chr(27) || '[2J' AS markup, -1 AS number"
    assert cloudir("sql", query, "--format", "csv").out.splitlines()[1].startswith("'=1+1,")
    assert "[bold]x[2J" in cloudir("sql", query).out


def test_results_are_utf8_in_any_locale(home):
    run = [sys.executable, "-m", "cloudir", "sql", "SELECT chr(252) AS u", "--format", "json"]
    printed = subprocess.check_output(run, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert json.loads(printed) == [{"u": "ü"}]


def test_json_has_no_nan_and_keeps_columns_that_share_a_name(home, cloudir):
    result = cloudir("sql", "SELECT 'nan'::DOUBLE AS a, 2 AS a", "--format", "json")
    assert [list(row.values()) for row in json.loads(result.out)] == [[None, 2]]


def test_status_shows_whether_serve_is_running(home, cloudir):
    def state():
        result = cloudir("status", "--format", "json")
        return result.code, [r["state"] for r in json.loads(result.out) if r["part"] == "serve"]

    assert state() == (0, ["off"])
    with job_lock(home, "serve"):
        assert state() == (0, ["ok"])
