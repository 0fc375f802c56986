"""What is sent to a model, and what comes back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Protocol, Self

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
class Turn:
    """An agent's step, or its answer. `call` is the request that it came from, if any."""

    step: str
    argument: str
    result: str | None = None
    call: str | None = None


@dataclass(frozen=True)
class Briefing:
    """All that an answer's author was told, the key of verdicts on that, and an agent's steps."""

    text: str
    context: str
    steps: int | None


@dataclass(frozen=True)
class Transcript:
    turns: tuple[Turn, ...]
    briefing: Briefing


class Dialogue(Protocol):
    """Our side of a conversation of several turns. It goes to workers, so it must pickle."""

    @property
    def most_turns(self) -> int: ...

    @property
    def longest_reply(self) -> int:
        """In tokens."""

    def reply_to(self, messages: Sequence[Message]) -> str | None:
        """What is said to the model's last message. None ends the conversation."""


class Subject(Protocol):
    def open(
        self, messages: Sequence[Message]
    ) -> tuple[object, Callable[[str], Transcript | None]]:
        """What a user's function is given, and what makes the transcript once it has answered."""


@dataclass(frozen=True)
class Request:
    """`answers` are those that an earlier run bought before it was stopped.

    With a `dialogue`, its answer may lead to another request. A function is asked by `subject`.
    """

    key: str
    purpose: str
    messages: tuple[Message, ...]
    sampling: Sampling
    json_schema: dict[str, Any] | None = None
    is_private: bool = False
    answers: tuple[Answer, ...] = ()
    dialogue: Dialogue | None = field(default=None, compare=False, repr=False)
    subject: Subject | None = field(default=None, compare=False, repr=False)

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

    def after(self, answer: Answer) -> Self | None:
        """The next turn. Its key follows from this one's, and so from all of its messages."""
        said = (*self.messages, Message("assistant", answer.text))
        if not self.dialogue or (reply := self.dialogue.reply_to(said)) is None:
            return None
        key, messages = content_hash(self.key, answer.text, reply), (*said, Message("user", reply))
        return replace(self, key=key, messages=messages, answers=())

    @property
    def later_prompts(self) -> list[int]:
        """The most tokens in the prompt of each turn that may follow."""
        if not self.dialogue:
            return []
        taken = sum(message.role == "assistant" for message in self.messages)
        first, growth = self.prompt_tokens, 8 + self.sampling.max_tokens
        growth += self.dialogue.longest_reply
        return [first + turn * growth for turn in range(1, self.dialogue.most_turns - taken)]

    @property
    def missing(self) -> int:
        return self.sampling.samples - len(self.answers)

    @property
    def prompt_tokens(self) -> int:
        """An estimate, which needs no tokenizer."""
        return sum(4 + estimate_tokens(message.content) for message in self.messages)


@dataclass(frozen=True)
class Usage:
    """Tokens read from a cache or written to it are the prompt's, and thinking the completion's."""

    prompt_tokens: int
    cached_tokens: int
    completion_tokens: int
    cache_write_tokens: int = 0
    thinking_tokens: int = 0


@dataclass(frozen=True)
class Reply:
    """A request's answers so far, in the order of sampling, and what the latest of them used.

    `lost` is the most that a call used whose reply never came. It may be billed all the same.
    `room` is the tokens that the model is by now given for thinking, with no setting.
    """

    request: str
    purpose: str
    answers: tuple[Answer, ...]
    usage: Usage | None = None
    is_complete: bool = True
    is_ranked: bool = False
    lost: Usage | None = None
    room: int = 0
    seconds: float | None = None
    transcript: Transcript | None = None


@dataclass(frozen=True)
class Workload:
    """All that a backend needs, on whichever machine it runs. The last three are the store's."""

    name: str
    model: ModelSettings
    requests: Sequence[Request]
    allowance: float
    vllm: VllmSettings
    room: int = 0
    has_answered: bool = False
    on_last_try: frozenset[str] = frozenset()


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
