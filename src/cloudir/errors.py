"""What can go wrong, in words that name the thing, the cause and the way out."""

from dataclasses import dataclass
from typing import Literal, Self

ProblemKind = Literal[
    "source", "stale", "validation", "model", "budget", "run", "stopped", "killed"
]
# Why something failed, where code must tell it from other failures.
Cause = Literal["download"]


class CloudirError(Exception):
    """Something failed; what was done before it is kept."""

    exit_code = 1
    cause: Cause | None = None


class BadInputError(CloudirError):
    """Bad usage, settings or input; nothing was changed."""

    exit_code = 2


class StoreError(CloudirError):
    """The store cannot be used. Every step needs it, so this ends a whole run."""


class DownloadError(CloudirError):
    """A pretrained model is neither on this machine nor within reach."""

    cause = "download"


@dataclass(frozen=True)
class Problem:
    """A failure that did not stop the rest of a run or, if not `failed`, a warning."""

    kind: ProblemKind
    subject: str
    message: str
    failed: bool = True
    cause: Cause | None = None

    @classmethod
    def of(cls, kind: ProblemKind, subject: str, error: BaseException) -> Self:
        cause = error.cause if isinstance(error, CloudirError) else None
        return cls(kind, subject, describe(error), cause=cause)

    def __str__(self) -> str:
        return f"{self.subject}: {self.message}"


class PartlyFailedError(CloudirError):
    """A run did all that it could, and some of its problems were failures."""

    def __init__(self, problems: list[Problem]) -> None:
        super().__init__(problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(str(problem) for problem in self.problems if problem.failed)


def raise_if_failed(problems: list[Problem]) -> list[Problem]:
    """A flow's or a task's last line: its warnings or, after a failure, an error with them all."""
    if any(problem.failed for problem in problems):
        raise PartlyFailedError(problems)
    return problems


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, CloudirError) else f"{type(error).__name__}: {error}"
