"""A server's reply, as answers and usage."""

import json
from typing import Any

from pydantic import TypeAdapter, ValidationError
from typing_extensions import TypedDict

from cloudir.models.request import Answer, Request, Usage, estimate_tokens
from cloudir.models.thinking import Generation, answer_of

_Content = str | list[dict[str, Any]] | None


class _Token(TypedDict):
    token: str
    logprob: float | None


class _Logprobs(TypedDict, total=False):
    content: list[_Token] | None


class _Choice(TypedDict, total=False):
    message: dict[str, Any]
    logprobs: _Logprobs | None
    finish_reason: str | None


class _Completion(TypedDict, total=False):
    choices: list[_Choice]
    usage: dict[str, Any] | None


# Most of a reply is tokens' bytes and alternatives. Making objects of those, as the SDK does,
# takes longer than the server takes to write them.
_ONLY_WHAT_IS_USED = TypeAdapter(_Completion)


def read_completion(content: bytes, request: Request, thinks: bool) -> tuple[list[Answer], Usage]:
    """At least one answer, or an error about its shape."""
    reply = _parse(content)
    counts = reply.get("usage") or {}
    thinks_unseen = (counts.get("completion_tokens_details") or {}).get("reasoning_tokens")
    answers = [
        _answer(choice, request.sampling.max_tokens, thinks and not thinks_unseen)
        for choice in reply["choices"][: request.sampling.samples - len(request.answers)]
        if choice.get("finish_reason") not in ("error", "abort")
    ]
    if not answers:
        raise ValueError
    # A reply that reports no usage is not free, so the estimate stands in.
    return answers, Usage(
        int(counts.get("prompt_tokens") or request.prompt_tokens),
        int((counts.get("prompt_tokens_details") or {}).get("cached_tokens") or 0),
        int(
            counts.get("completion_tokens")
            or sum(estimate_tokens(answer.thinking + answer.text) for answer in answers)
        ),
    )


def _parse(content: bytes) -> _Completion:
    try:
        return _ONLY_WHAT_IS_USED.validate_json(content)
    except ValidationError:
        # A token can be half a character, which is not valid JSON but is paid for all the same.
        lenient = json.dumps(json.loads(content.decode(errors="replace")), ensure_ascii=False)
        return _ONLY_WHAT_IS_USED.validate_json(lenient.encode(errors="replace"))


def _answer(choice: _Choice, max_tokens: int, opens_thinking: bool) -> Answer:
    if choice.get("finish_reason") == "content_filter":
        return Answer("", outcome="filtered")
    message = choice["message"]
    if message.get("refusal"):
        return Answer("", outcome="refused")
    listed = (choice.get("logprobs") or {}).get("content") or []
    logprobs = [token["logprob"] for token in listed if token["logprob"] is not None]
    if len(logprobs) < len(listed):
        listed, logprobs = [], []
    thinking = message.get("reasoning") or message.get("reasoning_content")
    generation = Generation(
        text=_text(message.get("content")),
        was_cut=choice.get("finish_reason") == "length",
        thinking=_text(thinking) or _thinking_parts(message.get("content")),
        tokens=[token["token"] for token in listed],
        logprobs=logprobs,
    )
    return answer_of(generation, max_tokens, opens_thinking)


def _text(content: _Content) -> str:
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part["type"] == "text")
    return content or ""


def _thinking_parts(content: _Content) -> str:
    parts = content if isinstance(content, list) else []
    return "".join(_text(part["thinking"]) for part in parts if part["type"] == "thinking")
