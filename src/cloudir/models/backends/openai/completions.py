"""The Chat Completions format: a request's body, and a reply as answers and usage."""

import json
import logging
import re
from typing import Any

from pydantic import TypeAdapter, ValidationError
from typing_extensions import TypedDict

from cloudir.models.backends.openai.errors import CallError
from cloudir.models.request import Answer, Request, Usage, estimate_tokens
from cloudir.models.thinking import Generation, answer_of
from cloudir.settings.models import ModelSettings

_log = logging.getLogger(__name__)

# How a refusal names each field that can be done without.
_NAMED_BY = {
    "max_tokens": r"max_completion_tokens",
    "top_logprobs": r"top_logprobs",
    "logprobs": r"logprob",
    "response_format": r"response_format|json_schema",
    "seed": r"\bseed\b",
    "temperature": r"\btemperature\b",
    "n": r"(?<![\w\\])n\b|n_cmpl|completion choice|candidate",
}
_GREATEST = re.compile(r"(?:<=|at most|less than or equal to|maximum (?:is|of)|1 and) (\d+)")


class BodyBuilder:
    """Servers differ in the fields that they take, and say so only by refusing a request."""

    def __init__(self, name: str, model: ModelSettings) -> None:
        self._name, self._model = name, model
        self._refused = set() if model.max_tokens_field == "max_tokens" else {"max_tokens"}
        self._n = model.samples_per_request

    def body(self, request: Request) -> dict[str, Any]:
        sampling, have = request.sampling, len(request.answers)
        cap = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        body: dict[str, Any] = {
            "model": self._model.model,
            "messages": [vars(message) for message in request.messages],
            "temperature": sampling.temperature,
            cap: sampling.max_tokens + self._model.thinking_tokens,
        }
        # A top-up must not draw the same again. vLLM never does, and a seed crashes its CPU build.
        if have and self._model.backend != "vllm":
            body["seed"] = int(request.key[:7], 16) + have
        if (n := min(sampling.samples - have, self._n)) > 1:  # some refuse even n=1
            body["n"] = n
        if request.json_schema:
            form = {"name": "reply", "strict": True, "schema": request.json_schema}
            body["response_format"] = {"type": "json_schema", "json_schema": form}
        elif "logprobs" not in self._refused:
            body |= {"logprobs": True, "top_logprobs": 1}  # llama.cpp gives none without the 1
        kept = {field: value for field, value in body.items() if field not in self._refused}
        return kept | self._model.extra_body

    def adapt(self, body: dict[str, Any], failure: CallError) -> bool:
        """Learn from a failed call. True if the next body will differ, and is worth sending."""
        if failure.status not in (400, 422, 500, 501):
            return False
        ours = [field for field in _NAMED_BY if field in body.keys() - self._model.extra_body]
        named = [field for field in ours if re.search(_NAMED_BY[field], failure.message, re.I)]
        if not (field := failure.param if failure.param in named else next(iter(named), None)):
            return False
        if field == "n":
            stated = _GREATEST.search(failure.message)
            most = int(stated[1]) if stated else 0
            self._n = min(self._n, most if 0 < most < body["n"] else body["n"] // 2)
        elif field not in self._refused:
            self._refused.add(field)
            _log.warning("%s refuses %s, and is asked without it", self._name, field)
        return True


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
