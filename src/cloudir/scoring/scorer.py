"""The contract of a scorer: anything that turns an answer and its reference into a score."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from cloudir.records import Task, Verdict
from cloudir.settings.evaluation import ScoringSettings

# The name under which a judge's scores stand beside the other metrics'.
JUDGE = "judge"
PAPER_FAMILY = "the paper's metrics"


@dataclass(frozen=True)
class Declaration:
    """What boards, tests and releases need to know of a metric, whatever its settings."""

    label: str
    # It completes "LABEL, from 0 to 100, ...".
    meaning: str
    # Sentences on how to read a score, and on how far to trust it.
    scale: str = ""
    caveat: str = ""
    # `compare` corrects p within a family. A metric that names none is a family of its own.
    family: str = ""
    # From this score it calls an answer correct, and so can be checked against people.
    least_correct: float | None = None
    # The command that gives answers this score.
    command: str = "cloudir evaluate"
    # The settings that change its scores, with each model pinned. A release freezes them.
    pinned: Callable[[ScoringSettings], dict[str, Any]] = lambda _: {}
    # Its earlier versions. Each still scores the releases that froze it.
    earlier: Callable[[ScoringSettings], Iterable["Scorer"]] = lambda _: ()
    # How the signature of a withdrawn version begins. A release that froze that takes this one.
    replaces: str | None = None


@dataclass(frozen=True)
class Pair:
    """Nothing in it says who answered. Only a scorer that `reads_input` may use the last five."""

    answer: str
    reference: str
    input: str = ""
    task: Task = "root_cause"
    is_answer: bool = True  # and not a refusal or an empty reply
    source: str = ""
    is_private: bool = False


class Score(NamedTuple):
    """From 0 to 100, or None if a judge's reply could not be understood."""

    score: float | None
    verdict: Verdict | None = None
    reason: str | None = None


@dataclass(frozen=True)
class Scorer:
    """One is made every night, so making it loads no library. That is left to `score`."""

    name: str
    # All that changes a score. Scores are stored under it.
    signature: str
    # A score for each pair, or None for one that must wait for a later run. It may yield as it
    # goes, so that scores are saved early.
    score: Callable[[Sequence[Pair]], Iterable[Score | None]]
    # How many of a question's first answers it scores.
    ranks: int = 5
    # Whether the task and the input change a score, and so are part of its key.
    reads_input: bool = False
    needs_gpu: bool = False
    # A judge sends its own requests to the workers, and is in force under its model's name.
    is_judge: bool = False


def bounded(score: float) -> Score:
    """Rounding takes a perfect answer a little past 100."""
    return Score(min(max(score, 0.0), 100.0))
