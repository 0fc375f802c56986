"""The inspect_ai tasks. They need the extra `inspect`, installed from a wheel."""

import json
import os
import subprocess
import sys

import pytest

from cloudir import load_items, score
from cloudir.scoring.metrics import metric
from cloudir.scoring.scorer import Pair
from tests.support.agents import FINDINGS, add_cases
from tests.support.chat_server import ChatServer, choice

pytestmark = pytest.mark.opt_in
ANSWER = "A change to the configuration overloaded the database."


def evaluated_by_inspect(folder, name, *arguments):
    from inspect_ai.log import read_eval_log

    command = [sys.executable, "-m", "inspect_ai", "eval", f"cloudir/{name}", *arguments]
    with ChatServer(lambda body: [choice(f"<think>Hm.</think>{ANSWER}")]) as server:
        subprocess.run(
            [*command, "--model", "openai-api/local/m", "--log-dir", folder],
            env=os.environ | {"LOCAL_BASE_URL": server.url, "LOCAL_API_KEY": "none"},
            check=True,
        )
    assert {(body["temperature"], body["max_tokens"]) for body in server.requests} == {(0.6, 200)}
    [path] = folder.iterdir()
    return read_eval_log(path)


def test_the_current_items_are_asked_with_our_prompt_and_scored_by_our_metrics(crawled, tmp_path):
    log = evaluated_by_inspect(tmp_path / "logs", "root_cause", "--limit", "3")
    items = {row["item_id"]: row for row in load_items(task="root_cause").head(3).to_dicts()}
    assert {sample.id for sample in log.samples} == items.keys()
    assert len(log.results.scores) == 5
    for sample in log.samples:
        item = items[sample.id]
        assert item["input"] in sample.input
        expected = score(ANSWER, item["reference"], "rouge_l")["rouge_l"][0]
        assert sample.scores["similarity"].value["rouge_l"] == pytest.approx(expected)


def test_a_judge_grades_the_answers(crawled, configure, tmp_path):
    verdict = json.dumps({"reason": "It is vague.", "verdict": "correct_imprecise"})
    options = "-Tjudge=arbiter", "-Tmetrics=judge", "--limit", "2"
    with ChatServer(lambda _: [choice(verdict)]) as judge:
        configure(judge.entry("arbiter"))
        log = evaluated_by_inspect(tmp_path / "logs", "root_cause", *options)
    assert [sample.scores["similarity"].value for sample in log.samples] == [{"judge": 50}] * 2


def test_a_release_is_scored_by_its_own_metrics(crawled, configure, cloudir, tmp_path, monkeypatch):
    settings = configure("[scoring]\nbertscore_layer = 1").scoring
    monkeypatch.setattr("cloudir.scoring.pinning.METRICS", ("rouge_l", "bertscore"))
    assert cloudir("release", "create", "v1").code == 0
    log = evaluated_by_inspect(tmp_path / "logs", "root_cause", "-Trelease=v1", "--limit", "1")
    [sample] = log.samples
    [expected] = metric("bertscore", settings).score([Pair(ANSWER, sample.target)])
    assert [each.name for each in log.results.scores] == ["rouge_l", "bertscore"]
    assert sample.scores["similarity"].value["bertscore"] == pytest.approx(expected.score)


@pytest.mark.parametrize("release", [[], ["--release", "v1"]], ids=["current", "release"])
def test_an_exported_folder_needs_no_home(crawled, cloudir, tmp_path, monkeypatch, release):
    if release:
        assert cloudir("release", "create", "v1").code == 0
    assert cloudir("export", tmp_path / "out", *release).code == 0
    expected = load_items(task="mitigation", split="test", release="v1" if release else None)
    monkeypatch.setenv("CLOUDIR_HOME", str(tmp_path / "none"))
    options = f"folder={tmp_path / 'out'}", "split=test", "metrics=rouge_l,bleu4"
    log = evaluated_by_inspect(tmp_path / "logs", "mitigation", *(f"-T{each}" for each in options))
    assert {sample.id for sample in log.samples} == set(expected["item_id"])
    assert [each.name for each in log.results.scores] == ["rouge_l", "bleu4"]


@pytest.mark.parametrize("agent", [None, "react"])
def test_an_agent_gets_look_and_search_as_tools(home, store, tmp_path, agent):
    from inspect_ai import eval as inspect_eval
    from inspect_ai.agent import react
    from inspect_ai.model import ModelOutput, ModelUsage, get_model
    from inspect_ai.util import registry_create

    add_cases(store)
    store.publish()
    calls = [("look", {"topic": "logs"}), ("search", {"words": "mail"})] * 2
    outputs = [ModelOutput.for_tool_call("mockllm/model", *call) for call in calls]
    outputs.append(ModelOutput.from_content("mockllm/model", ANSWER))
    for each in outputs:
        each.usage = ModelUsage(input_tokens=1)  # or the mock downloads a tokenizer
    tools = [registry_create("tool", f"cloudir/{name}") for name in ("look", "search")]
    [log] = inspect_eval(
        "cloudir/root_cause",
        model=get_model("mockllm/model", custom_outputs=outputs),
        task_args={"mode": "agent", "metrics": "rouge_l"},
        solver=agent and react(tools=tools, submit=False),
        limit=1,
        log_dir=str(tmp_path / "logs"),
    )
    [sample] = log.samples
    told = [each.text for each in sample.messages if each.role == "tool"]
    assert (told[0], told[2]) == (FINDINGS[1].text, FINDINGS[2].text)
    assert "block list" in told[1]
    assert "hush" not in told[1]
    assert told[3].startswith("No steps are left")
    assert sample.scores["similarity"].answer == ANSWER
