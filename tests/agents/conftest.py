import shutil

import pytest

from cloudir.errors import PartlyFailedError
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.evaluation.questions import Planner
from cloudir.models.backends import openai
from cloudir.settings import load_settings
from cloudir.store.holding import kept_open
from cloudir.store.live import Store
from cloudir.tasks.predict import Asking, predict
from tests.support.agents import add_cases, investigate
from tests.support.chat_server import ChatServer


@pytest.fixture(scope="session")
def cases_once(made_once):
    return made_once("cases", lambda home: add_cases(Store(home)))


@pytest.fixture
def cases(home, cases_once, monkeypatch):
    monkeypatch.setattr(openai, "_SECONDS_BETWEEN_TURNS", 0.01)
    return shutil.copytree(cases_once, home, dirs_exist_ok=True)


@pytest.fixture
def server(cases, configure):
    """The settings end in its entry, `mine`."""
    with ChatServer(investigate) as chat:
        configure(chat.entry("mine"))
        yield chat


@pytest.fixture
def ask():
    @kept_open()
    def run(mode="agent", name="mine", wait=False, **chosen):
        planner = Planner(load_settings(), ItemFilter(mode=mode, **chosen))
        try:
            return predict(Asking(planner, wait), name)
        except PartlyFailedError as error:
            return error.problems

    return run
