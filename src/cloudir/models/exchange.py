"""What is sent to a model, and what comes back."""

from dataclasses import dataclass
from typing import Literal

SAMPLES = 10
TEMPERATURE = 0.6
MAX_TOKENS = 200

Outcome = Literal["ok", "cut_off", "refused", "empty"]


@dataclass(frozen=True)
class Message:
    role: Literal["user", "assistant"]
    content: str


@dataclass(frozen=True)
class Request:
    key: str
    messages: tuple[Message, ...]


@dataclass(frozen=True)
class Answer:
    text: str
    confidence: float | None = None
    outcome: Outcome = "ok"


@dataclass(frozen=True)
class Reply:
    """All the answers to one request, in the order of sampling."""

    request: str
    answers: tuple[Answer, ...]
    is_ranked: bool = False


def answer_of(text: str, confidence: float | None, was_cut: bool) -> Answer:
    text = text.strip()
    return Answer(text, confidence, "cut_off" if was_cut else "ok" if text else "empty")
