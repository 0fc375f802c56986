"""Fixtures of the whole suite. Prefect, DuckDB and HTTP are real; only the far side is ours."""

import atexit
import os
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from cloudir.cli import _collect_garbage_seldom, main
from cloudir.deployments.launch import launch, prefect_server
from cloudir.sample import SampleSites, demo_settings
from cloudir.settings import load_settings
from cloudir.store.live import Store
from cloudir.store.snapshot import reading
from cloudir.tasks.environment import configure_prefect

_collect_garbage_seldom()  # importing the libraries is much of the suite
hypothesis_settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None)
hypothesis_settings.load_profile("quick")

SAMPLE_SOURCES = demo_settings().partition("[models.")[0]
NOTHING_LISTENS = "http://127.0.0.1:9"


def _isolate():
    """Keep the suite away from the user's home, Prefect server and the real status sites."""
    scratch = Path(tempfile.mkdtemp(prefix="cloudir-tests-"))
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    os.environ.update(
        CLOUDIR_HOME=str(scratch),
        CLOUDIR_MIRROR=NOTHING_LISTENS,
        PREFECT_HOME=str(scratch / "prefect"),
    )
    os.environ.pop("PREFECT_API_URL", None)
    configure_prefect(scratch)


_isolate()  # on import, since a folder's own conftest may import Prefect before any hook runs


@dataclass
class Result:
    code: int
    out: str
    err: str


@pytest.fixture
def cloudir(monkeypatch, capsys):
    """Run the command line in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["cloudir", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return Result(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home whose settings name the sample's sources."""
    path = tmp_path / "home"
    path.mkdir()
    (path / "cloudir.toml").write_text(SAMPLE_SOURCES)
    monkeypatch.setenv("CLOUDIR_HOME", str(path))
    return path


@pytest.fixture
def configure(home):
    """Add to the settings file, and return the settings."""

    def add(text=""):
        with (home / "cloudir.toml").open("a") as file:
            file.write(f"\n{text}\n")
        return load_settings()

    return add


@pytest.fixture
def store(home):
    return Store(home)


@pytest.fixture
def sql(store):
    """Publish the snapshot, and return a query's rows as tuples."""

    def query(text):
        store.publish()
        with reading(store.home) as session:
            return session.connection.execute(text).fetchall()

    return query


@pytest.fixture
def sites(monkeypatch):
    with SampleSites() as server:
        monkeypatch.setenv("CLOUDIR_MIRROR", server.address)
        yield server


@pytest.fixture
def recorded(home):
    """A Prefect server, as `serve` gives. Without it, a command runs as it does with none."""
    with prefect_server(home, is_needed=True):
        yield


def _succeed(flow):
    assert [problem for problem in launch(load_settings(), flow) if problem.failed] == []


@pytest.fixture(scope="session")
def crawled_once(made_once):
    def fill(path):
        from cloudir.flows.crawl import crawl

        (path / "cloudir.toml").write_text(SAMPLE_SOURCES)
        with SampleSites() as server, pytest.MonkeyPatch.context() as patch:
            patch.setenv("CLOUDIR_MIRROR", server.address)
            _succeed(crawl)

    return made_once("crawled", fill)


@pytest.fixture(scope="session")
def evaluated_once(made_once, crawled_once):
    from cloudir.flows.evaluate import evaluate

    return made_once("evaluated", lambda _: _succeed(evaluate), crawled_once)


@pytest.fixture
def crawled(home, crawled_once):
    """The home, after a crawl of the sample."""
    return shutil.copytree(crawled_once, home, dirs_exist_ok=True)


@pytest.fixture
def evaluated(home, evaluated_once):
    """The home, after a crawl of the sample and an evaluation of the baselines."""
    return shutil.copytree(evaluated_once, home, dirs_exist_ok=True)
