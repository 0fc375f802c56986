"""One call through the SDK, and its reply as answers."""

import json
import os
from dataclasses import replace
from typing import Any

import openai
import orjson

from cloudir.models.backends.openai.failures import Failure
from cloudir.models.exchange import Answer, ModelError, Request, Usage, estimate_tokens
from cloudir.models.thinking import Generation, answer_of
from cloudir.settings.models import ModelSettings


class Connection:
    def __init__(self, model: ModelSettings) -> None:
        key = os.environ.get(model.api_key_env, "").strip() if model.api_key_env else "no-key"
        if not key:
            raise ModelError(f"It has no key. Set the variable {model.api_key_env}.")
        self._model, self._secrets = model, [key, *filter(None, model.headers.values())]
        if not all(secret.isascii() and secret.isprintable() for secret in self._secrets):
            raise ModelError("Its key or a header holds a character that HTTP forbids. Retype it.")
        self._client = openai.AsyncOpenAI(
            base_url=model.base_url,
            api_key=key,
            default_headers=model.headers,
            timeout=openai.Timeout(model.timeout, connect=10),
            max_retries=0,  # the SDK would also retry an account that has no credit
            # Text for this machine must not leave it by a proxy or a redirect.
            http_client=openai.DefaultAsyncHttpxClient(
                trust_env=not model.is_local, follow_redirects=False
            ),
        )

    async def aclose(self) -> None:
        await self._client.close()

    async def call(self, request: Request, body: dict[str, Any]) -> tuple[list[Answer], Usage]:
        """At least one answer, or a `Failure`."""
        try:
            # As bytes, since the SDK takes longer to parse log-probabilities than to get them.
            content = await self._client.post("/chat/completions", body=body, cast_to=bytes)
        except openai.APIStatusError as error:
            failure = Failure.of(error.status_code, error.body, error.response.headers)
        except openai.APIConnectionError as error:
            timed_out = isinstance(error, openai.APITimeoutError)
            failure = Failure(0, str(error.__cause__ or error), timed_out=timed_out)
        else:
            try:
                return self._read(request, _parse(content))
            except (ValueError, LookupError, TypeError, AttributeError):
                failure = Failure(200, content[:500].decode(errors="replace"))
        for secret in self._secrets:
            failure = replace(failure, words=failure.words.replace(secret, "***"))
        raise failure

    def _read(self, request: Request, reply: dict[str, Any]) -> tuple[list[Answer], Usage]:
        counts = reply.get("usage") or {}
        thinks_unseen = (counts.get("completion_tokens_details") or {}).get("reasoning_tokens")
        opens_thinking = self._model.thinking_tokens > 0 and not thinks_unseen
        answers = [
            _answer(choice, request.sampling.max_tokens, opens_thinking)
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


def _parse(content: bytes) -> Any:
    try:
        return orjson.loads(content)
    except orjson.JSONDecodeError:
        # Servers write -Infinity and halves of characters, and such a reply is paid for too.
        return json.loads(content.decode(errors="replace"))


def _answer(choice: dict[str, Any], max_tokens: int, opens_thinking: bool) -> Answer:
    if choice.get("finish_reason") == "content_filter":
        return Answer("", outcome="filtered")
    message = choice["message"]
    if message.get("refusal"):
        return Answer("", outcome="refused")
    content = message.get("content")
    tokens = (choice.get("logprobs") or {}).get("content") or []
    logprobs = [token["logprob"] for token in tokens]
    if None in logprobs:
        tokens, logprobs = [], []
    thinking = message.get("reasoning") or message.get("reasoning_content")
    generation = Generation(
        text=_text(content),
        was_cut=choice.get("finish_reason") == "length",
        thinking=_text(thinking) or _thinking_parts(content),
        tokens=[token["token"] for token in tokens],
        logprobs=logprobs,
    )
    return answer_of(generation, max_tokens, opens_thinking)


def _text(content: str | list[dict[str, Any]] | None) -> str:
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part["type"] == "text")
    return (content or "").encode(errors="replace").decode()


def _thinking_parts(content: str | list[dict[str, Any]] | None) -> str:
    parts = content if isinstance(content, list) else []
    return "".join(_text(part["thinking"]) for part in parts if part["type"] == "thinking")
