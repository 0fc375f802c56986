import shutil

import pytest
from fastapi.testclient import TestClient

from cloudir.store.holding import kept_open
from cloudir.store.live import Store
from cloudir.web.app import create_app
from tests.support.annotating import Seat, add_report, publish
from tests.support.browser import browser, chromium  # noqa: F401


class Lab:
    """The app without its thread, so that a test says when work is filed."""

    def __init__(self, settings):
        self.app = create_app(settings)
        self.store = Store(settings.home)
        self.file = kept_open()(self.app.state.assignments.sync_with_store)

    def client(self):
        return TestClient(self.app, base_url="http://127.0.0.1:8750")

    def seats(self, names):
        return [Seat(self.client(), self.store, f"annotator-{name}") for name in names]


@pytest.fixture(scope="session")
def one_report_once(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("one-report"))
    add_report(store, "first")
    publish(store)
    return store.home


@pytest.fixture
def one_report(home, one_report_once):
    shutil.copytree(one_report_once, home, dirs_exist_ok=True)


@pytest.fixture
def open_lab(configure):
    def start(**settings):
        lines = {"blank_share": 0, "undo_seconds": 0} | settings
        return Lab(
            configure("\n".join(["[annotation]", *(f"{k} = {v}" for k, v in lines.items())]))
        )

    return start


@pytest.fixture
def lab(one_report, open_lab):
    return open_lab()
