import shutil
from types import SimpleNamespace

import pytest

from cloudir.errors import PartlyFailedError
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.evaluation.questions import Planner
from cloudir.models.backends.openai import client
from cloudir.settings import load_settings
from cloudir.store.holding import kept_open
from cloudir.store.live import Store
from cloudir.tasks.predict import Asking, predict
from tests.support.chat_server import ChatServer
from tests.support.postmortems import add_postmortems, incident_ids

POOL = {
    "mail": (0, "Outgoing email was delayed for hours.", "A relay had been put on a block list."),
    "search": (5, "Search showed stale results to users.", "The indexer ran out of disk space."),
    "billing": (10, "Invoices showed wrong totals.", "A rounding bug shipped in the tax module."),
    "video": (15, "Video calls froze for many people.", "One media router overheated at noon."),
    "upload": (20, "File uploads failed with errors.", "The storage quota had been exhausted."),
    "build": (25, "Builds waited in a long queue.", "Runners leaked memory until they crashed."),
    "login": (90, "Users could not log in to accounts.", "An identity certificate had expired."),
}
TEST = {
    "chat": (40, "Chat messages arrived late.", "A broker partition lost its leader."),
    "signin": (60, "Customers were unable to sign in.", "Session keys were rotated too early."),
}


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(client, "_FIRST_PAUSE", 0.002)


@pytest.fixture(scope="session")
def acme_once(tmp_path_factory):
    ids = dict(zip(POOL, incident_ids("acme", "pool"), strict=False))
    ids |= dict(zip(TEST, incident_ids("acme", "test"), strict=False))
    path = tmp_path_factory.mktemp("acme")
    add_postmortems(Store(path), "acme", {ids[name]: each for name, each in (POOL | TEST).items()})
    return path, ids


@pytest.fixture
def acme(home, store, acme_once):
    """The home, with nine root-cause items of one source. `rewrite` relabels one by its name."""
    path, ids = acme_once
    shutil.copytree(path, home, dirs_exist_ok=True)

    def rewrite(name, summary=None, cause=None):
        day, old_summary, old_cause = (POOL | TEST)[name]
        add_postmortems(
            store, "acme", {ids[name]: (day, summary or old_summary, cause or old_cause)}
        )

    causes = {name: cause for name, (_, _, cause) in (POOL | TEST).items()}
    return SimpleNamespace(ids=ids, causes=causes, rewrite=rewrite)


@pytest.fixture
def server(configure):
    """A server that the settings know as the model `mine`; more of its settings may follow."""
    with ChatServer() as chat:
        configure(chat.entry("mine"))
        yield chat


@pytest.fixture
def ask():
    @kept_open()
    def run(name="mine", mode="zero-shot", wait=False, **selection):
        settings = load_settings()
        try:
            return predict(
                Asking(Planner(settings, ItemFilter(mode=mode, **selection)), wait), name
            )
        except PartlyFailedError as error:
            return error.problems

    return run
