"""Prefect's server, as a program that answers a request once its records are free.

Its SQLite refuses a request at once, with 503, if another has written since that one began to
read. Prefect's client then tries again, but its UI does not, and a submitted form would be lost.
"""

import asyncio
import random
import sys
import time
from contextlib import suppress
from http import HTTPStatus

import uvicorn
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_SECONDS_TO_TRY, _LONGEST_PAUSE = 60, 0.3


class Retrying:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        with suppress(ClientDisconnect):
            body, end = await Request(scope, receive).body(), time.monotonic() + _SECONDS_TO_TRY
            while await self._is_refused(dict(scope), body, receive, send, time.monotonic() > end):
                await asyncio.sleep(random.uniform(0, _LONGEST_PAUSE))

    async def _is_refused(
        self, scope: Scope, body: bytes, receive: Receive, send: Send, is_last_try: bool
    ) -> bool:
        unread: list[Message] = [{"type": "http.request", "body": body}]
        is_refused = False

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        async def pass_on(message: Message) -> None:
            nonlocal is_refused
            is_refused |= message.get("status") == HTTPStatus.SERVICE_UNAVAILABLE
            if is_last_try or not is_refused:
                await send(message)

        try:
            await self._app(scope, replay, pass_on)
        except Exception:  # Starlette answers first, and then raises the cause
            if not is_refused:
                raise
        return is_refused and not is_last_try


if __name__ == "__main__":
    from prefect.server.api.server import create_app

    app = Retrying(create_app(final=True))
    uvicorn.run(app, host=sys.argv[1], port=int(sys.argv[2]), log_level="warning")
