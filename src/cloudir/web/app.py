"""The web app, and the thread that files its submissions."""

import logging
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from fastapi.concurrency import run_in_threadpool
from fastapi.staticfiles import StaticFiles

from cloudir.annotation.annotators import Roster
from cloudir.annotation.assignments import Assignments
from cloudir.errors import describe
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.web import actions, failures, guard, pages

log = logging.getLogger(__name__)

_SHORTEST_REST, _LONGEST_REST = 0.25, 10.0


def create_app(settings: Settings) -> FastAPI:
    app = FastAPI(lifespan=_lifespan, openapi_url=None)
    app.state.settings = settings
    app.state.roster = Roster(Store(settings.home))
    app.state.workroom = Assignments(settings)
    app.middleware("http")(guard.check_request)
    failures.explain_failures(app)
    app.include_router(pages.router)
    app.include_router(actions.router)
    app.mount("/static", StaticFiles(packages=[(__package__, "static")]))
    app.mount("/site", _Site(directory=settings.home / "site", html=True, check_dir=False))
    return app


class _Site(StaticFiles):
    async def check_config(self) -> None:
        """The folder is written by the first refresh, which may be still to come."""


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    stop = threading.Event()
    filer = threading.Thread(target=_keep_filing, args=(app.state.workroom, stop), daemon=True)
    filer.start()
    yield
    stop.set()
    await run_in_threadpool(filer.join)


def _keep_filing(workroom: Assignments, stop: threading.Event) -> None:
    while not stop.is_set():
        stop.wait(_file(workroom))
    _file(workroom, closing=True)


def _file(workroom: Assignments, *, closing: bool = False) -> float:
    """One round. Returns how long to rest, so that most of the store's time is left to others."""
    began = time.monotonic()
    try:
        workroom.catch_up(closing=closing)
    except Exception as error:  # the desk keeps the work, and this thread must outlive any fault
        log.warning("Annotations are safe but not yet filed. %s", describe(error))
        return _LONGEST_REST
    return min(max(2 * (time.monotonic() - began), _SHORTEST_REST), _LONGEST_REST)
