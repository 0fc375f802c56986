"""The SDK's client for one model, with a bound on each call's time and on each reply's size."""

import asyncio
import json
import os
import ssl
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import replace
from functools import cache
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import httpx2
import openai

from cloudir.models.backends.openai.refusals import NO_REPLY, CallError
from cloudir.models.request import ModelError
from cloudir.settings.models import ModelSettings

# Ten answers with their log-probabilities take under 1 MB, and thinking adds to that.
_MOST_BYTES, _MOST_BYTES_PER_THINKING_TOKEN = 20_000_000, 5_000
_SECONDS_TO_CONNECT = 10
_NOT_CONNECTED = httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError


class Connection:
    def __init__(self, model: ModelSettings, replies_in_one: int = 1) -> None:
        key = os.environ.get(model.api_key_env, "").strip() if model.api_key_env else "no-key"
        if not key:
            raise ModelError(f"It has no key. Set the variable {model.api_key_env}.")
        self._model, self._secrets = model, [key, *filter(None, model.headers.values())]
        if not all(secret.isascii() and secret.isprintable() for secret in self._secrets):
            raise ModelError("Its key or a header holds a character that HTTP forbids. Retype it.")
        self._http = _BoundedClient(model, replies_in_one)
        address = urlsplit(model.base_url or "")
        self._client = openai.AsyncOpenAI(
            base_url=address._replace(query="", fragment="").geturl(),
            default_query=dict(parse_qsl(address.query, keep_blank_values=True)),
            api_key=key,
            default_headers=model.headers,
            timeout=openai.Timeout(None, connect=_SECONDS_TO_CONNECT),
            max_retries=0,  # the SDK would also retry an account that has no credit
            http_client=self._http,
        )

    async def aclose(self) -> None:
        await self._client.close()

    @asynccontextmanager
    async def calling(self, thinking_tokens: int = 0) -> AsyncIterator[openai.AsyncOpenAI]:
        """The client, for `timeout` seconds in all. Whatever fails is raised as a `CallError`."""
        self._http.thinking_tokens = max(self._http.thinking_tokens, thinking_tokens)
        try:
            async with asyncio.timeout(self._model.timeout):
                yield self._client
        except CallError as error:
            failure = error
        except TimeoutError:
            failure = CallError(NO_REPLY, "timed out")
        except openai.APIStatusError as error:
            failure = CallError.of(error.status_code, error.body, error.response.headers)
        except openai.APIConnectionError as error:
            was_sent = not isinstance(error.__cause__, _NOT_CONNECTED)
            failure = CallError(NO_REPLY, f"{error.__cause__ or ''}", was_sent=was_sent)
        else:
            return
        for secret in self._secrets:
            failure = replace(failure, message=failure.message.replace(secret, "***"))
        raise failure from None


async def list_models(model: ModelSettings, seconds: float) -> list[str]:
    """A call that costs nothing, to see whether the server answers. Empty if it is no list."""
    brief = model.model_copy(update={"timeout": seconds})
    async with aclosing(Connection(brief)) as connection, connection.calling() as client:
        listed = await client.get("/models", cast_to=bytes)
    with suppress(ValueError, LookupError, TypeError):
        return [str(each["id"]) for each in json.loads(listed)["data"]]
    return []


class _BoundedClient(openai.DefaultAsyncHttpxClient):
    def __init__(self, model: ModelSettings, replies_in_one: int) -> None:
        self.thinking_tokens, self._replies_in_one = model.thinking_tokens, replies_in_one
        try:
            # Text for this machine must not leave it by a proxy or a redirect.
            super().__init__(
                trust_env=not model.is_on_loopback, follow_redirects=False, verify=_authorities()
            )
        except (ValueError, ImportError, httpx2.InvalidURL):
            raise ModelError(
                "The proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY cannot be used. Write it as "
                "http://host:port."
            ) from None

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        content = bytearray()
        most = _MOST_BYTES + _MOST_BYTES_PER_THINKING_TOKEN * self.thinking_tokens
        most *= self._replies_in_one
        options["stream"] = True
        async with aclosing(await super().send(request, **options)) as response:
            async for chunk in response.aiter_bytes():
                content += chunk
                if len(content) > most:
                    raise httpx2.ReadError(f"too large: over {most:,} bytes")
        response.headers.pop("content-encoding", None)
        return httpx2.Response(
            response.status_code, headers=response.headers, content=bytes(content), request=request
        )


def _authorities() -> ssl.SSLContext:
    """The system's, or those in SSL_CERT_FILE or SSL_CERT_DIR. httpx2 uses truststore itself."""
    try:
        return _loaded(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))
    except OSError:
        raise ModelError(
            f"SSL_CERT_FILE names {os.environ.get('SSL_CERT_FILE')}, which cannot be read as "
            "certificates. Name a file in PEM format."
        ) from None


@cache
def _loaded(file: str | None, folder: str | None) -> ssl.SSLContext:
    """Once for each value of the two variables, as it takes longer than a call to a near server."""
    return httpx2.create_ssl_context()
