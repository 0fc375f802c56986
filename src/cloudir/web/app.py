"""The web app, its error responses, and the thread that saves submissions in the store."""

import logging
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from cloudir.annotation.annotators import SignIns, everyone, withheld
from cloudir.annotation.assignments import Assignments
from cloudir.annotation.in_progress import ConflictError, StaleError
from cloudir.errors import BadInputError, CloudirError, describe
from cloudir.scoring.metrics import grading_metric
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.store.snapshot import reading
from cloudir.web import guard, routes

log = logging.getLogger(__name__)

_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.25, 10.0
_HEADINGS = {401: "Sign in with your link", 404: "Not found"}


def create_app(settings: Settings) -> FastAPI:
    app = FastAPI(lifespan=_lifespan, openapi_url=None)
    app.state.settings = settings
    app.state.sign_ins = SignIns(Store(settings.home))
    app.state.assignments = Assignments(settings, grading_metric(settings.scoring.rank_by))
    app.middleware("http")(guard.check_request)
    for kind in (HTTPException, RequestValidationError, CloudirError, OSError):
        app.add_exception_handler(kind, _error_response)
    app.include_router(guard.router)
    app.include_router(routes.router)
    app.mount("/static", StaticFiles(packages=[(__package__, "static")]))
    app.mount("/site", _Site(directory=settings.home / "site", html=True, check_dir=False))
    names = [each.name for each in everyone(Store(settings.home)) if each.token_hash]
    with reading(settings.home) as session:
        for advice in withheld(session, settings, names):
            log.warning("%s", advice)
    return app


class _Site(StaticFiles):
    async def check_config(self) -> None:
        """The folder is written by the first refresh, which may be still to come."""


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    stop = threading.Event()
    thread = threading.Thread(target=_keep_syncing, args=(app.state.assignments, stop), daemon=True)
    thread.start()
    yield
    stop.set()
    await run_in_threadpool(thread.join)


def _keep_syncing(assignments: Assignments, stop: threading.Event) -> None:
    while not stop.is_set():
        stop.wait(_sync(assignments))
    _sync(assignments, closing=True)


def _sync(assignments: Assignments, *, closing: bool = False) -> float:
    """Returns how long to pause, so that the store is free two thirds of the time."""
    began = time.monotonic()
    try:
        assignments.sync_with_store(closing=closing)
    except Exception as error:  # the work stays on disk, and this thread must keep trying
        log.warning("Annotations are safe but not yet in the store. %s", describe(error))
        return _LONGEST_PAUSE
    return min(max(2 * (time.monotonic() - began), _SHORTEST_PAUSE), _LONGEST_PAUSE)


def _error_response(request: Request, error: Exception) -> Response:
    """A page for a browser's visit, and JSON for a script's request."""
    status, message = _status_and_message(request, error)
    if isinstance(error, ConflictError):
        theirs = error.assignment.model_dump(mode="json", include={"work", "stamp"})
        return JSONResponse({"message": message, "theirs": theirs}, status)
    if request.method != "GET":
        return JSONResponse({"message": message}, status)
    heading = _HEADINGS.get(status, "Something went wrong")
    context = {"heading": heading, "message": message, "status": status}
    return routes.templates.TemplateResponse(request, "failure.html", context, status)


def _status_and_message(request: Request, error: Exception) -> tuple[int, str]:
    match error:
        case HTTPException(status_code=404):
            if (request.app.state.settings.home / "site").exists():
                return 404, "There is no such page."
            return 404, "There is no such page. The results appear after the first refresh."
        case HTTPException():
            return error.status_code, error.detail
        case RequestValidationError():
            mistake = error.errors()[0]
            place = ".".join(map(str, mistake["loc"][1:])) or "The request"
            cause = mistake["msg"].removeprefix("Value error, ")
            return 422, f"{place}: {cause}. Correct it; nothing was saved."
        case BadInputError():
            return 422, str(error)
        case StaleError():
            return 409, str(error)
        case _:
            return 503, f"The server could not do this: {error}. Try again; your work is kept."
