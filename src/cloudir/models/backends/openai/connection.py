"""One call through the SDK."""

import os
from dataclasses import replace
from typing import Any

import openai

from cloudir.models.backends.openai.completion import read_completion
from cloudir.models.backends.openai.failures import Failure
from cloudir.models.request import Answer, ModelError, Request, Usage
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
            content = await self._client.post("/chat/completions", body=body, cast_to=bytes)
        except openai.APIStatusError as error:
            failure = Failure.of(error.status_code, error.body, error.response.headers)
        except openai.APIConnectionError as error:
            timed_out = isinstance(error, openai.APITimeoutError)
            failure = Failure(0, str(error.__cause__ or error), timed_out=timed_out)
        else:
            try:
                return read_completion(content, request, self._model.thinking_tokens > 0)
            except (ValueError, LookupError, TypeError, AttributeError):
                failure = Failure(200, content[:500].decode(errors="replace"))
        for secret in self._secrets:
            failure = replace(failure, words=failure.words.replace(secret, "***"))
        raise failure
