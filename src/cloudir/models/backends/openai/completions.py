"""Read a Chat Completions reply as answers and usage."""

import codecs
import json
import re
from typing import Any

from pydantic import TypeAdapter, ValidationError
from typing_extensions import TypedDict

from cloudir.models.backends.openai import streams
from cloudir.models.backends.openai.refusals import CallError
from cloudir.models.request import Answer, Outcome, Reply, Request, Usage, estimate_tokens
from cloudir.models.thinking import Generation, answer_of

# How servers spell a `finish_reason`. Any other is an ordinary end.
_ENDINGS = {
    "cut_off": r"length|max\w*token|token_?limit|context_window",
    "filtered": r"filter|safety|recitation|prohibited|block|spii|sensitive|guardrail|moderat",
    "refused": r"refus",
    "failed": r"error|abort|cancel|insufficient_system_resource|timeout",
    "tool": r"tool|function",
}
_THINKING_FIELDS = "reasoning", "reasoning_content", "reasoning_text", "thinking"


class _Token(TypedDict):
    token: str
    logprob: float | None


class _Logprobs(TypedDict, total=False):
    content: list[_Token] | None


class _Choice(TypedDict, total=False):
    message: dict[str, Any] | None
    logprobs: _Logprobs | None
    finish_reason: str | None
    native_finish_reason: object  # a router's, from the host behind it


class _Completion(TypedDict, total=False):
    choices: list[_Choice]
    usage: dict[str, Any] | None


# Most of a reply is tokens' bytes and alternatives. Making objects of those, as the SDK does,
# takes longer than the server takes to write them.
_ONLY_WHAT_IS_USED = TypeAdapter(_Completion)


def read_completion(content: bytes, request: Request, thinks: bool) -> tuple[list[Answer], Usage]:
    """At least one answer, or a `CallError` with what the reply holds instead."""
    try:
        return _read(_parse(content), request, thinks)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        try:
            raise CallError.of(200, json.loads(content), {}) from None
        except (ValueError, RecursionError):
            # Answers that broke off say nothing of the cause.
            said = b"" if b'"choices"' in content else content[:500]
            raise CallError(200, said.decode(errors="replace")) from None


def rejection(request: Request, outcome: Outcome) -> Reply:
    """An error that counts as an answer. The cap is reached by one sample, so others may follow."""
    answers = *request.answers, Answer("", outcome=outcome)
    is_complete = outcome != "cut_off" or len(answers) >= request.sampling.samples
    return Reply(request.key, request.purpose, answers, is_complete=is_complete)


def _read(reply: _Completion, request: Request, thinks: bool) -> tuple[list[Answer], Usage]:
    counts = reply.get("usage") or {}
    read, written = (int(counts.get(f"{side}_tokens") or 0) for side in ("prompt", "completion"))
    # Some servers bill thinking, and count it only in the total.
    hidden = max(0, int(counts.get("total_tokens") or 0) - read - written) if read else 0
    details = counts.get("prompt_tokens_details") or {}
    thought = (counts.get("completion_tokens_details") or {}).get("reasoning_tokens")
    thinks_unseen = hidden or int(thought or 0)
    answers = [
        _answer(choice, request.sampling.max_tokens, thinks and not thinks_unseen)
        for choice in reply["choices"][: request.sampling.samples - len(request.answers)]
        if _ending(choice) != "failed"
    ]
    if not answers:
        raise ValueError
    # A reply that reports no usage is not free, so the estimate stands in.
    return answers, Usage(
        read or request.prompt_tokens,
        int(details.get("cached_tokens") or 0),
        written + hidden or sum(estimate_tokens(each.thinking + each.text) for each in answers),
        int(details.get("cache_write_tokens") or counts.get("cache_creation_input_tokens") or 0),
        thinks_unseen,
    )


def _ending(choice: _Choice) -> str | None:
    reason = f"{choice.get('finish_reason')} {choice.get('native_finish_reason')}".lower()
    return next((name for name, words in _ENDINGS.items() if re.search(words, reason)), None)


def _parse(content: bytes) -> _Completion:
    try:
        return _ONLY_WHAT_IS_USED.validate_json(content)
    except ValidationError:
        # A token can be half a character, which is not valid JSON but is paid for all the same.
        try:
            reply = json.loads(content.decode("utf-8-sig", errors="replace"))
        except ValueError:
            reply = streams.joined(content.removeprefix(codecs.BOM_UTF8))
        lenient = json.dumps(reply, ensure_ascii=False)
        return _ONLY_WHAT_IS_USED.validate_json(lenient.encode(errors="replace"))


def _answer(choice: _Choice, max_tokens: int, opens_thinking: bool) -> Answer:
    if (ending := _ending(choice)) == "filtered":
        return Answer("", outcome="filtered")
    message = choice.get("message") or {}
    if not (message or ending):
        raise ValueError
    if ending == "refused" or message.get("refusal"):
        return Answer("", outcome="refused")
    listed = (choice.get("logprobs") or {}).get("content") or []
    logprobs = [token["logprob"] for token in listed if token["logprob"] is not None]
    if len(logprobs) < len(listed):
        listed, logprobs = [], []
    content = message.get("content")
    parts: list[Any] = content if isinstance(content, list) else [{"type": "text", "text": content}]
    said = [part for part in parts if part["type"].endswith("text") and not part.get("thought")]
    thoughts = [*map(message.get, _THINKING_FIELDS), [part for part in parts if part not in said]]
    calls = message.get("tool_calls") or message.get("function_call")
    generation = Generation(
        text=_text(said),
        was_cut=ending == "cut_off",
        thinking=next(filter(None, map(_text, thoughts)), ""),
        tokens=[token["token"] for token in listed],
        logprobs=logprobs,
        calls_a_tool=bool(calls) or ending == "tool" or any("tool" in p["type"] for p in parts),
    )
    return answer_of(generation, max_tokens, opens_thinking)


def _text(content: object) -> str:
    """Of a field, whose parts may hold further parts."""
    if isinstance(content, list):
        return "".join(map(_text, content))
    if isinstance(content, dict):
        return _text([content.get(field) for field in ("text", *_THINKING_FIELDS)])
    return content if isinstance(content, str) else ""
