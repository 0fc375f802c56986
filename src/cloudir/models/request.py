"""What is sent to a model, and what comes back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

from cloudir.errors import Cause, CloudirError
from cloudir.records import content_hash
from cloudir.settings.evaluation import VllmSettings
from cloudir.settings.models import ModelSettings

BYTES_PER_TOKEN = 4

Outcome = Literal["ok", "cut_off", "refused", "filtered", "too_long", "empty"]


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Sampling:
    """The protocol's, by default. `max_tokens` caps an answer; thinking has its own budget."""

    samples: int = 10
    temperature: float = 0.6
    max_tokens: int = 200


@dataclass(frozen=True)
class Answer:
    """`asked_without` names the parameters that its server refused: temperature, logprobs."""

    text: str
    confidence: float | None = None
    outcome: Outcome = "ok"
    unlikely_tokens: int = 0
    thinking: str = ""
    asked_without: str = ""


@dataclass(frozen=True)
class Request:
    """`answers` are those that an earlier run bought before it was stopped."""

    key: str
    purpose: str
    messages: tuple[Message, ...]
    sampling: Sampling
    json_schema: dict[str, Any] | None = None
    is_private: bool = False
    answers: tuple[Answer, ...] = ()

    @classmethod
    def to(
        cls,
        model: ModelSettings,
        purpose: str,
        messages: Sequence[Message],
        sampling: Sampling,
        is_private: bool = False,
    ) -> Self:
        key = content_hash(configuration(model), vars(sampling), [vars(each) for each in messages])
        return cls(key, purpose, tuple(messages), sampling, is_private=is_private)

    @property
    def missing(self) -> int:
        return self.sampling.samples - len(self.answers)

    @property
    def prompt_tokens(self) -> int:
        """An estimate, which needs no tokenizer."""
        return sum(4 + estimate_tokens(message.content) for message in self.messages)


@dataclass(frozen=True)
class Usage:
    """The cached tokens are among the prompt's, and thinking is among the completion's."""

    prompt_tokens: int
    cached_tokens: int
    completion_tokens: int


@dataclass(frozen=True)
class Reply:
    """A request's answers so far, in the order of sampling, and what the latest of them used.

    `lost` is the most that a call used whose reply never came. It may be billed all the same.
    """

    request: str
    purpose: str
    answers: tuple[Answer, ...]
    usage: Usage | None = None
    is_complete: bool = True
    is_ranked: bool = False
    lost: Usage | None = None


@dataclass(frozen=True)
class Workload:
    """All that a backend needs, on whichever machine it runs."""

    name: str
    model: ModelSettings
    requests: Sequence[Request]
    allowance: float
    vllm: VllmSettings


class ModelError(CloudirError):
    """A model cannot go on. A server's own words may quote a report, so they are kept apart."""

    def __init__(self, message: str, server_said: str = "", cause: Cause | None = None) -> None:
        super().__init__(message)
        self.server_said, self.cause = server_said, cause


class SomeRequestsError(ModelError):
    """Some requests failed, and the model can go on with others."""


def configuration(model: ModelSettings) -> str:
    return content_hash(*model.identity)


def estimate_tokens(text: str) -> int:
    return -(-len(text.encode()) // BYTES_PER_TOKEN)
