"""Have a model read first-ranked answers beside their references, and say which are correct."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

from pydantic import BaseModel, ValidationError

from cloudir.errors import Problem
from cloudir.models.json_model import consult
from cloudir.models.request import Message
from cloudir.records import Task, Verdict
from cloudir.settings import Settings
from cloudir.store.live import Store

_QUESTIONS: dict[Task, str] = {
    "root_cause": "What was the root cause of this incident?",
    "mitigation": "How was this incident mitigated?",
}


@dataclass(frozen=True)
class Case:
    """An answer to one version of an item. Nothing in it says who answered."""

    version: str
    answer_hash: str
    source: str
    private: bool
    task: Task
    input: str
    reference: str
    answer: str
    is_answer: bool


class Ruling(BaseModel):
    reason: str
    verdict: Verdict


@dataclass(frozen=True)
class Sitting:
    """What one run of the judge did. `verdicts` counts malformed replies as unjudged."""

    verdicts: Counter[str]
    problems: list[Problem]


def judge_cases(settings: Settings, judge: str, cases: Sequence[Case]) -> Sitting:
    barred = {c.source for c in cases if not settings.may_read(judge, c.source, c.private)}
    problems = [_barred(judge, source) for source in sorted(barred)]
    readable = [case for case in cases if case.source not in barred]
    asked = [case for case in readable if case.is_answer]
    instructions = (files("cloudir.scoring") / "judge.txt").read_text(encoding="utf-8")
    conversations = [[Message("system", instructions), _message(case)] for case in asked]
    replies = consult(settings, judge, "judge", conversations, Ruling, problems.append)
    rulings = {
        case: read_ruling(reply)
        for case, reply in zip(asked, replies, strict=True)
        if reply is not None
    }
    # A failed answer needs no reading. It waits for the rest, or failures would be overcounted.
    if None not in replies:
        blank = Ruling(verdict="no_answer", reason="The model gave no answer.")
        rulings |= {case: blank for case in readable if not case.is_answer}
    with Store(settings.home).transaction() as session:
        session.append("verdicts", [_row(judge, *each) for each in rulings.items()])
    return Sitting(Counter(r.verdict if r else "unjudged" for r in rulings.values()), problems)


def read_ruling(reply: str) -> Ruling | None:
    """Models wrap JSON in fences and remarks, so only what lies between the braces is read."""
    try:
        return Ruling.model_validate_json(reply[reply.find("{") : reply.rfind("}") + 1])
    except ValidationError:
        return None


def _message(case: Case) -> Message:
    fields = {
        "question": _QUESTIONS[case.task],
        "incident": case.input,
        "reference": case.reference,
        "answer": case.answer,
    }
    return Message("user", json.dumps(fields, ensure_ascii=False, indent=1))


def _row(judge: str, case: Case, ruling: Ruling | None) -> dict[str, str | None]:
    return {
        "version": case.version,
        "answer_hash": case.answer_hash,
        "kind": "judge",
        "author": judge,
        "verdict": ruling.verdict if ruling else None,
        "reason": ruling.reason if ruling else "The judge's reply held no valid verdict.",
    }


def _barred(judge: str, source: str) -> Problem:
    message = (
        f"It is private and {judge} is not on this machine, so its answers were not judged. To "
        f'allow that, add "{judge}" to allow_models under [sources.{source}].'
    )
    return Problem("model", source, message, failed=False)
