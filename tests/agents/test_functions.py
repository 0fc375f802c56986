"""backend = "python"."""

import pickle
import re
import sys
from pathlib import Path

import pytest

from cloudir.errors import BadInputError
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.evaluation.questions import Planner
from cloudir.models.backends import python
from tests.support.agents import ANSWER, FINDINGS
from tests.support.chat_server import ChatServer, choice

MANUAL = Path(__file__).parents[2] / "docs" / "agents.md"
ANSWERS = "SELECT text FROM predictions JOIN items USING (item_id) ORDER BY started_at"


@pytest.fixture
def function(cases, configure, monkeypatch):
    def write(code, more=""):
        (cases / "method.py").write_text(code)
        return configure(f'[models.mine]\nbackend = "python"\nfunction = "method:answer"\n{more}')

    monkeypatch.setattr(sys, "path", [*sys.path])
    yield write
    sys.modules.pop("method", None)


@pytest.mark.parametrize("kind", ["def", "async def"])
def test_a_function_takes_steps_as_a_model_does(function, ask, sql, kind):
    function(f"{kind} answer(case): return '|'.join(case.look('Logs') for _ in range(9))")
    assert ask(limit=1) == []
    told = [FINDINGS[1].text, FINDINGS[2].text, "Nothing more is recorded under logs."]
    told += ["No steps are left. Give your answer now."] * 6
    assert sql(ANSWERS) == [("|".join(told),)]
    assert sql("SELECT step FROM turns ORDER BY turn") == [("look",)] * 4 + [("answer",)]


@pytest.mark.parametrize(("mode", "seen"), [("zero-shot", 0), ("evidence", 3)])
def test_in_other_modes_it_has_no_steps(function, ask, sql, mode, seen):
    function("def answer(case): return case.input + case.look('logs') + case.search('mail')")
    ask(mode, limit=1)
    [(text,)] = sql(ANSWERS)
    assert sum(each.text in text for each in FINDINGS) == seen
    assert text.count("No steps are left") == 2


def test_it_is_given_no_reference_and_no_private_source(function):
    plan = Planner(function(""), ItemFilter(mode="agent")).plan("mine")
    assert plan.withheld == ["hush"]
    assert ANSWER.encode() not in pickle.dumps([each.request for each in plan.questions])


def test_a_long_answer_keeps_its_end(function, ask, sql):
    function("def answer(case): return 'Hm. ' * 999 + 'The disk.'")
    ask(limit=1)
    assert sql("SELECT right(text, 9), outcome FROM predictions") == [("The disk.", "cut_off")]


@pytest.mark.parametrize(
    ("kind", "fault", "cause", "traces"),
    [
        ("def", "1 / 0", "raised ZeroDivisionError", 1),
        ("def", "None", "raised TypeError", 1),
        ("def", "time.sleep(60)", "no answer within timeout = 0.5", 0),
        ("async def", "await asyncio.sleep(60)", "no answer within timeout = 0.5", 0),
    ],
)
def test_a_fault_fails_only_its_items(function, ask, sql, monkeypatch, kind, fault, cause, traces):
    shown = []
    monkeypatch.setattr(python._log, "warning", lambda *parts: shown.append(parts[-1]))
    code = f"{kind} answer(case): return ({fault}) if 'mail' in case.input else 'Fine.'"
    function(f"import asyncio, time\n{code}", "timeout = 0.5\nconcurrency = 2")
    [problem] = ask("zero-shot")
    assert cause in problem.message
    assert "Items that failed: 3" in problem.message
    assert sql(ANSWERS) == [("Fine.",)] * 2
    assert len(shown) == traces


def test_a_function_that_now_garbles_everything_gives_no_answer(function, ask, sql):
    function("def answer(case): return TEXT\nTEXT = 'DNS'")
    ask("zero-shot"), ask("evidence")
    sys.modules["method"].TEXT = "AĠfullĠdisk."
    assert [len(ask()) for _ in range(3)] == [1] * 3
    assert sql("SELECT DISTINCT text FROM predictions") == [("DNS",)]


def test_only_a_new_version_is_asked_again(function, configure, ask, sql):
    function("calls = []\ndef answer(case): return calls.append(1) or str(len(calls))")
    ask(limit=1), ask(limit=1)
    configure('version = "2"')
    ask(limit=1)
    assert sql(ANSWERS) == [("2",)]


def test_a_function_that_is_not_there_is_named(function, ask):
    function("")
    assert "method:answer cannot be loaded" in ask()[0].message


@pytest.mark.parametrize("entry", ['backend = "python"', 'backend = "python"\nfunction = "m.py"'])
def test_an_entry_must_name_a_function(configure, entry):
    with pytest.raises(BadInputError, match="module:name"):
        configure(f"[models.mine]\n{entry}")


def test_the_manuals_retrieval_method_runs(function, ask, sql, monkeypatch):
    function(re.search(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1])
    with ChatServer(lambda body: [choice(ANSWER)]) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        assert ask() == []
    assert sql(ANSWERS) == [(ANSWER,)] * 2
    assert all(FINDINGS[0].text in str(body) for body in server.requests)
    assert sql("SELECT DISTINCT step FROM turns WHERE turn = 3") == [("search",)]
