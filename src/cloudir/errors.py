"""What can go wrong, in words that name the thing, the cause and the way out."""

from dataclasses import dataclass
from typing import Literal

ProblemKind = Literal["source", "stale", "validation", "model", "budget", "run"]


class CloudirError(Exception):
    """Something failed; what was done before it is kept."""

    exit_code = 1


class BadInputError(CloudirError):
    """Bad usage, settings or input; nothing was changed."""

    exit_code = 2


@dataclass(frozen=True)
class Problem:
    """A failure that did not stop the rest of a run or, if not `failed`, a warning."""

    kind: ProblemKind
    subject: str
    message: str
    failed: bool = True

    def __str__(self) -> str:
        return f"{self.subject}: {self.message}"


class PartlyFailedError(CloudirError):
    """A run did all that it could, and some of its problems were failures."""

    def __init__(self, problems: list[Problem]) -> None:
        super().__init__(problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(str(problem) for problem in self.problems if problem.failed)


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, CloudirError) else f"{type(error).__name__}: {error}"
