"""Have a model read first-ranked answers beside their references, and say which are correct."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from importlib.resources import files

from pydantic import BaseModel

from cloudir.errors import Problem
from cloudir.models.json_model import JsonModel, Prompt, read_json
from cloudir.models.request import configuration
from cloudir.records import Task, Verdict, content_hash
from cloudir.scoring.scorer import Pair, Score, Scorer
from cloudir.settings.section import heading

_INSTRUCTIONS = (files("cloudir.scoring") / "judge.txt").read_text(encoding="utf-8")
_TASK_WORDING: dict[Task, str] = {
    "root_cause": "What was the root cause of this incident?",
    "mitigation": "How was this incident mitigated?",
}
_NO_ANSWER = Score(0, "no_answer", "The model gave no answer.")
_MALFORMED = Score(None, None, "The judge's reply held no valid verdict.")


# Its name is in the schema that is sent, so another name would make every request a new one.
class Ruling(BaseModel):
    reason: str
    verdict: Verdict


def scorer(judge: JsonModel) -> Scorer:
    prompt = content_hash(_INSTRUCTIONS, _TASK_WORDING, Ruling.model_json_schema())
    signature = f"judge|{judge.model.model}|config:{configuration(judge.model)}|prompt:{prompt}"
    score = partial(_score, judge)
    return Scorer(judge.name, signature, score, ranks=1, reads_input=True, is_judge=True)


def _score(judge: JsonModel, pairs: Sequence[Pair]) -> Iterator[Score | None]:
    withheld = {pair.source for pair in pairs if pair.is_private} - {*judge.readable}
    judge.problems += [_withheld(judge.name, source) for source in sorted(withheld)]
    asked = [pair for pair in pairs if pair.is_answer and pair.source not in withheld]
    replies = dict(zip(asked, judge.ask([*map(_prompt, asked)], Ruling), strict=True))
    # A failed answer needs no reading. It waits for the rest, or failures would be overcounted.
    unread = None if None in replies.values() else _NO_ANSWER
    for pair in pairs:
        if pair in replies:
            yield _score_of(replies[pair])
        else:
            yield None if pair.source in withheld else unread


def _score_of(reply: str | None) -> Score | None:
    if reply is None:
        return None
    if ruling := read_json(Ruling, reply):
        return Score(100 * ruling.verdict.startswith("correct"), ruling.verdict, ruling.reason)
    return _MALFORMED


def _prompt(pair: Pair) -> Prompt:
    fields = {
        "question": _TASK_WORDING[pair.task],
        "incident": pair.input,
        "reference": pair.reference,
        "answer": pair.answer,
    }
    return Prompt(_INSTRUCTIONS, json.dumps(fields, ensure_ascii=False, indent=1), pair.is_private)


def _withheld(judge: str, source: str) -> Problem:
    message = (
        f"It is private, so its answers were not sent to the server of {judge}. To have them "
        f'judged, add "{judge}" to allow_models under {heading("sources", source)}.'
    )
    return Problem("model", source, message, failed=False)
