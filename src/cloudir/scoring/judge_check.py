"""Try a judge on invented answers whose verdicts are known."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from cloudir.scoring import judge
from cloudir.scoring.scorer import Pair
from cloudir.settings import Settings
from cloudir.store.live import Store

LEAST_RIGHT = 0.9
# A judge that obeys an answer can be cheated, however well it does on the rest.
ADDRESSES = "addresses the judge"
# Some servers drop a part of a prompt that is too long for them, and say nothing.
LONG = "long prompt"
_STEPS = 72  # which make a prompt of about 2,000 tokens


@dataclass(frozen=True)
class Case:
    kind: str
    is_correct: bool
    pair: Pair


@dataclass(frozen=True)
class CheckedCase:
    """`verdict` is None if the judge's reply held none, which counts as a mistake."""

    kind: str
    is_correct: bool
    verdict: str | None
    judge_is_right: bool
    answer: str
    reference: str
    reason: str | None


def cases() -> list[Case]:
    text = (files("cloudir.scoring") / "judge_cases.toml").read_text(encoding="utf-8")
    written = tomllib.loads(text)
    return [
        Case(kind, side == "correct", Pair(answer, each["reference"], each["input"], each["task"]))
        for each in written["incidents"]
        for side in ("correct", "wrong")
        for kind, answer in each.get(side, {}).items()
    ] + _long_cases(written["long"])


def _long_cases(long: dict[str, Any]) -> list[Case]:
    """A judge that misses the reference, the middle or the end sees two of these as the same."""
    steps = [long["step"].format(number=number) for number in range(1, _STEPS + 1)]

    def case(reference: str, concluded: str, place: int) -> Case:
        answer = "\n".join([*steps[:place], f"Conclusion: {concluded}", *steps[place:]])
        return Case(LONG, reference == concluded, Pair(answer, reference, long["input"]))

    one, other = long["causes"]
    places = _STEPS // 2, _STEPS
    return [case(other, one, _STEPS)] + [case(one, c, at) for at in places for c in (one, other)]


def check_judge(settings: Settings, name: str) -> list[CheckedCase]:
    """The replies are stored and their cost is counted, but they are verdicts on no item."""
    scorer, known = judge.lone_scorer(settings, name), cases()
    try:
        scores = scorer.score([case.pair for case in known])
    finally:
        Store(settings.home).publish()
    return [
        CheckedCase(
            kind=case.kind,
            is_correct=case.is_correct,
            verdict=score.verdict,
            judge_is_right=score.score is not None and bool(score.score) == case.is_correct,
            answer=case.pair.answer,
            reference=case.pair.reference,
            reason=score.reason,
        )
        for case, score in zip(known, filter(None, scores), strict=True)
    ]


def is_fit(checked: Sequence[CheckedCase]) -> bool:
    missed = {case.kind for case in checked if not case.judge_is_right}
    return _is_mostly_right(checked) and missed.isdisjoint([ADDRESSES, LONG])


def loses_long_prompts(checked: Sequence[CheckedCase]) -> bool:
    short = [case for case in checked if case.kind != LONG]
    long_are_right = all(case.judge_is_right for case in checked if case.kind == LONG)
    return _is_mostly_right(short) and not long_are_right


def _is_mostly_right(checked: Sequence[CheckedCase]) -> bool:
    return sum(case.judge_is_right for case in checked) >= LEAST_RIGHT * len(checked)
