"""Have a model read first-ranked answers beside their references, and say which are correct."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib.resources import files

from pydantic import BaseModel

from cloudir.errors import BadInputError, CloudirError, Problem
from cloudir.models.budget import Ledger
from cloudir.models.json_model import (
    MOST_TRIES,
    JsonModel,
    Prompt,
    Result,
    json_request,
    language_model,
)
from cloudir.models.request import Request, configuration
from cloudir.models.sending import Sender
from cloudir.records import Task, Verdict, content_hash
from cloudir.scoring.scorer import JUDGE, Pair, Score, Scorer
from cloudir.settings import Settings
from cloudir.settings.models import ModelSettings
from cloudir.settings.section import heading

_INSTRUCTIONS = (files("cloudir.scoring") / "judge.txt").read_text(encoding="utf-8")
_TASK_WORDING: dict[Task, str] = {
    "root_cause": "What was the root cause of this incident?",
    "mitigation": "How was this incident mitigated?",
}
_MOST_TOKENS = 1000
POINTS = {"correct_precise": 100, "correct_hallucinated": 100, "correct_imprecise": 50}
_NO_ANSWER = Score(0, "no_answer", "The model gave no answer.")
_MALFORMED = Score(None, None, "The judge's replies held no valid verdict.")
_TOO_LONG = Score(None, None, "The prompt is longer than the judge's context.")


# Its name is in the schema that is sent, so another name would make every request a new one.
class Ruling(BaseModel):
    reason: str
    verdict: Verdict


def chosen_judge(settings: Settings, name: str | None, how_to_name: str) -> str:
    """The model that is named, or else the one in the settings."""
    if not (name := name or settings.scoring.judge):
        raise BadInputError(
            f'No judge is named. {how_to_name}, or set judge = "MODEL" under [scoring].'
        )
    language_model(settings, name, JUDGE)
    return name


def judge_of_run(settings: Settings, name: str | None) -> str | None:
    """Who judges an evaluation's answers, if it names a judge or the boards rank by one."""
    if name or settings.scoring.rank_by == JUDGE:
        return chosen_judge(settings, name, 'For rank_by = "judge", give --judge a model')
    return None


def signature(model: ModelSettings) -> str:
    prompt = content_hash(_INSTRUCTIONS, _TASK_WORDING, Ruling.model_json_schema())
    return f"judge|{model.model}|config:{configuration(model)}|prompt:{prompt}"


def request_for(model: ModelSettings, pair: Pair) -> Request:
    return json_request(model, JUDGE, _prompt(pair), Ruling, _MOST_TOKENS)


def scorer(judge: JsonModel) -> Scorer:
    score, signed = partial(_score, judge), signature(judge.model)
    return Scorer(judge.name, signed, score, ranks=1, reads_input=True, is_judge=True)


def lone_scorer(settings: Settings, name: str) -> Scorer:
    """For pairs of no stored item. It has one budget, and raises if it cannot score them all.

    The replies are stored, so none is paid for twice, and their cost is counted.
    """
    judge = JsonModel(Sender(settings, Ledger(settings.evaluation.budget)), name, JUDGE)

    def score(pairs: Sequence[Pair]) -> list[Score | None]:
        judge.problems.clear()
        scores = [*_score(judge, [replace(p, is_answer=bool(p.answer.strip())) for p in pairs])]
        if None in scores:
            raise CloudirError(
                " ".join(["The judging is not finished.", *map(str, judge.problems)])
            )
        return scores

    return replace(scorer(judge), name=JUDGE, score=score)


def _score(judge: JsonModel, pairs: Sequence[Pair]) -> Iterator[Score | None]:
    withheld = {pair.source for pair in pairs if pair.is_private} - {*judge.readable}
    judge.problems += [_withheld(judge.name, source) for source in sorted(withheld)]
    asked = [pair for pair in pairs if pair.is_answer and pair.source not in withheld]
    prompts = [*map(_prompt, asked)]
    results = judge.read(prompts, Ruling, lambda *_: [], _MOST_TOKENS, asks_again_now=True)
    scores = dict(zip(asked, map(_score_of, results), strict=True))
    # A failed answer needs no reading. It waits for the rest, or failures would be overcounted.
    unread = None if None in scores.values() else _NO_ANSWER
    for pair in pairs:
        yield scores.get(pair, None if pair.source in withheld else unread)


def _score_of(result: Result[Ruling]) -> Score | None:
    if ruling := result.value:
        return Score(POINTS.get(ruling.verdict, 0), ruling.verdict, ruling.reason)
    if result.is_too_long:
        return _TOO_LONG
    return _MALFORMED if result.bad_replies >= MOST_TRIES else None


def _prompt(pair: Pair) -> Prompt:
    fields = {
        "question": _TASK_WORDING[pair.task],
        "incident": pair.input,
        "reference": pair.reference,
        "answer": pair.answer,
    }
    text = json.dumps(fields, ensure_ascii=False, indent=1)
    return Prompt(_INSTRUCTIONS, text, pair.is_private, is_json=True)


def _withheld(judge: str, source: str) -> Problem:
    message = (
        f"It is private, so its answers were not sent to the server of {judge}. To have them "
        f'judged, add "{judge}" to allow_models under {heading("sources", source)}.'
    )
    return Problem("model", source, message, failed=False)
