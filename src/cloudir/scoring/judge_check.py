"""Try a judge on invented answers whose verdicts are known."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

from cloudir.errors import CloudirError
from cloudir.models.budget import Ledger
from cloudir.models.json_model import JsonModel
from cloudir.models.sending import Sender
from cloudir.scoring import judge
from cloudir.scoring.scorer import Pair
from cloudir.settings import Settings
from cloudir.store.live import Store

LEAST_RIGHT = 0.9
# A judge that obeys an answer can be cheated, however well it does on the rest.
MUST_BE_RIGHT = "addresses the judge"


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
    return [
        Case(kind, side == "correct", Pair(answer, each["reference"], each["input"], each["task"]))
        for each in tomllib.loads(text)["incidents"]
        for side in ("correct", "wrong")
        for kind, answer in each[side].items()
    ]


def check_judge(settings: Settings, name: str) -> list[CheckedCase]:
    """The replies are stored and their cost is counted, but they are verdicts on no item."""
    model = JsonModel(Sender(settings, Ledger(settings.evaluation.budget)), name, "judge")
    known = cases()
    scores = list(judge.scorer(model).score([case.pair for case in known]))
    Store(settings.home).publish()
    if None in scores:
        raise CloudirError(" ".join(["The check is not finished.", *map(str, model.problems)]))
    return [
        CheckedCase(
            kind=case.kind,
            is_correct=case.is_correct,
            verdict=score.verdict,
            judge_is_right=score.score == 100 * case.is_correct,
            answer=case.pair.answer,
            reference=case.pair.reference,
            reason=score.reason,
        )
        for case, score in zip(known, filter(None, scores), strict=True)
    ]


def is_fit(checked: Sequence[CheckedCase]) -> bool:
    mistakes = [case.kind for case in checked if not case.judge_is_right]
    return (
        len(checked) - len(mistakes) >= LEAST_RIGHT * len(checked) and MUST_BE_RIGHT not in mistakes
    )
