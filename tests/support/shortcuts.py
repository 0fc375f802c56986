"""A pytest plugin that spares each test the costly work which it does not look at."""

import os
import shutil
from collections import Counter

import pytest
from filelock import FileLock

from cloudir.store import live
from cloudir.store.holding import kept_open
from cloudir.validation import suites

# A test that uses one of these starts other programs, and is left out of `make test`.
SLOW_FIXTURES = {"chromium", "cluster", "recorded"}
_QUICK_TESTS_IN_A_SLOW_ONE = 20


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)
    yield
    if "PYTEST_XDIST_WORKER" in os.environ:  # long files first, so that the workers end together
        cost = Counter()
        for item in items:
            cost[item.path] += _QUICK_TESTS_IN_A_SLOW_ONE if item.get_closest_marker("slow") else 1
        items.sort(key=lambda item: (-cost[item.path], item.path))


@pytest.fixture(scope="session", autouse=True)
def migrations_run_once(tmp_path_factory):
    """Every new store after the first is a copy of it."""
    create, made = live._create, {}

    def copy(path, schema):
        if schema not in made:
            create(first := tmp_path_factory.mktemp("empty") / path.name, schema)
            made[schema] = first
        shutil.copyfile(made[schema], path)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(live, "_create", copy)
        yield


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """Gives a home that `fill(home)` has filled, in whichever of xdist's workers came first."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def make(name, fill, copy_of=None):
        with FileLock(shared / f"{name}.lock"), pytest.MonkeyPatch.context() as patch:
            if not (shared / name).exists():
                patch.setenv("CLOUDIR_HOME", str(home := tmp_path_factory.mktemp(name)))
                if copy_of:
                    shutil.copytree(copy_of, home, dirs_exist_ok=True)
                with kept_open():
                    fill(home)
                home.rename(shared / name)
        return shared / name

    return make


@pytest.fixture(autouse=True)
def less_work(request, monkeypatch):
    """The homes that tests share are made before this, and so with nothing left out."""
    if not request.node.get_closest_marker("data_docs"):
        monkeypatch.setattr(suites, "_write_data_docs", lambda *_: None)
    if request.node.get_closest_marker("one_metric"):
        monkeypatch.setattr("cloudir.flows.evaluate.METRICS", ("rouge_l",))
