"""Boards, comparisons, exports and imports of the modes evidence and agent."""

import json

import pytest

from tests.support.agents import ANSWER, FINDINGS
from tests.support.publishing import parsed, texts_in

pytestmark = pytest.mark.one_metric
JSON = "--metric", "rouge_l", "--format", "json"


def test_the_boards_have_their_own_floors_and_what_an_agent_used(
    cases, server, configure, cloudir, sql
):
    configure('modes = ["zero-shot", "evidence", "agent"]\nprices = { input = 100, output = 0 }')
    configure("[models.nearest-incident]\nenabled = false")
    assert cloudir("evaluate").code == 0
    rows = {(r["mode"], r["model"]): r for r in json.loads(cloudir("leaderboard", *JSON).out)}
    on_all = {"mine", "constant", "copy-input"}
    assert {model for mode, model in rows if mode == "zero-shot"} == on_all
    assert {m for mode, m in rows if mode == "agent"} == on_all | {"copy-findings", "last-change"}
    agent = rows["agent", "mine"]
    assert (agent["items"], agent["coverage"], agent["steps"]) == (2, 1, 3)
    assert agent["dollars"] == pytest.approx(2 * 4 * 0.01)
    assert agent["seconds"] > 0
    assert rows["evidence", "mine"]["steps"] is None
    assert sql("SELECT DISTINCT coverage FROM leaderboard WHERE mode = 'agent'") == [(1,)]

    [row] = json.loads(cloudir("compare", "mine:agent", "mine:zero-shot", *JSON).out)
    assert (row["a_mode"], row["b_mode"], row["items"]) == ("agent", "zero-shot", 2)

    assert cloudir("site").code == 0
    front = parsed(cases / "site" / "index.html")
    assert texts_in(front, "#by-evidence li > span") == [
        "mine 2 incidents Symptoms alone",
        "As an agent",
        "With the evidence",
    ]
    assert "3.0" in texts_in(front, ".board[data-mode=agent] td")
    pages = [page.read_text() for page in (cases / "site").glob("incidents/*.html")]
    assert sum("search: mail delayed" in page for page in pages) == 2
    [(item_id,)] = sql("SELECT min(item_id) FROM turns")
    assert "SEARCH: mail delayed" in cloudir("show", item_id).out


def test_an_outside_system_can_answer_with_the_evidence(cases, cloudir, store, sql, tmp_path):
    store.publish()
    export = "export", tmp_path / "out", "--format", "prompts", "--mode"
    assert cloudir(*export, "agent").code == 2
    assert cloudir(*export, "evidence").code == 0
    lines = (tmp_path / "out" / "questions.jsonl").read_text().splitlines()
    assert [FINDINGS[0].text in json.loads(line)["prompt"] for line in lines] == [True] * 2

    others = sql("SELECT item_id FROM items WHERE source = 'acme' AND split = 'pool'")
    rows = [*map(json.loads, lines), *({"item_id": item_id} for (item_id,) in others)]
    (file := tmp_path / "answers.json").write_text(
        json.dumps([r | {"answer": ANSWER} for r in rows])
    )
    imported = cloudir("import", "answers", file, "--model", "theirs", "--mode", "evidence")
    assert "too few findings" in imported.err
    told = "SELECT text FROM internal.asked JOIN internal.briefings USING (request)"
    told += " WHERE model = 'theirs'"
    assert [FINDINGS[0].text in text for (text,) in sql(told)] == [True] * 2
