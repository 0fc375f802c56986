"""Boards, comparisons, exports and imports of the modes evidence and agent."""

import json

import pytest

from tests.support.agents import ANSWER, FINDINGS

pytestmark = pytest.mark.one_metric
JSON = "--metric", "rouge_l", "--format", "json"


def test_the_boards_have_their_own_floors_and_what_an_agent_used(server, configure, cloudir):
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

    [row] = json.loads(cloudir("compare", "mine:agent", "mine:zero-shot", *JSON).out)
    assert (row["a_mode"], row["b_mode"], row["items"]) == ("agent", "zero-shot", 2)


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
    assert [FINDINGS[0].text in text for (text,) in sql(told)] == [True] * 2
