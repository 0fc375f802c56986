"""A home with what publishing must cope with: a paid model, hostile text and a private source."""

import shutil
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest

from cloudir.evaluation.item_filter import ItemFilter
from cloudir.evaluation.questions import Planner
from cloudir.flows.crawl import curate
from cloudir.publishing.creation import create
from cloudir.records import LIVE, Incident
from cloudir.settings import load_settings
from cloudir.sources.report import UpdateText, compose
from cloudir.store.appends import append_labels, append_revisions
from cloudir.store.live import Store
from cloudir.store.snapshot import reading
from cloudir.tasks.predict import Asking, predict
from cloudir.tasks.refresh import write_site
from cloudir.tasks.score import score
from tests.support.accounts import typed
from tests.support.browser import browser, chromium  # noqa: F401
from tests.support.chat_server import ChatServer, choice
from tests.support.publishing import ANSWER, HOSTILE, SECRET


def _add_report(session, source, incident_id, title, cause):
    began = datetime(2026, 2, 3, tzinfo=UTC)
    summary = "Uploads were refused for some customers in the eastern region for about an hour."
    incident = Incident(
        incident_id,
        title,
        f"https://status.example/{incident_id}",
        "minor",
        "resolved",
        began,
        began + timedelta(hours=1),
        *compose(title, [UpdateText(began, "resolved", f"{summary}\n{cause}")]),
        has_final_report=True,
    )
    append_revisions(session, source, [incident])
    append_labels(session, [typed(source, incident_id, symptoms=summary, root_cause=cause)])


def _make_busy(evaluated, home):
    with reading(evaluated) as session:  # a pair is scored once, and `match` is slow
        query = "FROM internal.pair_scores SEMI JOIN (FROM internal.metrics WHERE metric = 'match')"
        scores = session.connection.sql(f"{query} USING (signature)").pl().to_dicts()
    with Store(home).transaction() as session:
        session.append("pair_scores", scores)
        vendor = {"vendor": SECRET, "private": True}
        session.append("sources", [{"source": SECRET, "kind": "imported"} | vendor])
        cause = f"The {SECRET} ledger filled its volume after a retention job was switched off."
        _add_report(session, SECRET, f"{SECRET}-1", f"Trouble at {SECRET}", cause)
        cause = f"=A proxy rule held {HOSTILE} and so rejected every signed request."
        _add_report(session, "quillforge", "../odd?id", f"Uploads {HOSTILE} refused", cause)

    def respond(body):
        is_icl = len(str(body["messages"])) > 1500
        text = f"{ANSWER} It was caused by a change." if is_icl else ANSWER
        return [choice(text, -0.1), choice("", -2.0), *[choice("A bad deploy.", -1.0)] * 8]

    with ChatServer(respond) as server:
        with (home / "cloudir.toml").open("a") as file:
            extras = "cutoff = 2025-12-01\nprices = {input = 10, output = 10}\n"
            file.write(f"\n{server.entry('stand-in')}{extras}")
            file.write(f'[sources.{SECRET}]\nallow_models = ["stand-in"]\n')
        settings = load_settings()
        curate(settings)
        for name in settings.chosen_models():
            predict(Asking(Planner(settings, ItemFilter())), name)
        for metric in ("match", "rouge_l", "bleu4"):
            score.fn(settings, metric, LIVE)
    Store(home).publish()


@pytest.fixture(scope="session")
def busy_once(made_once, crawled_once, evaluated_once):
    return made_once("busy", partial(_make_busy, evaluated_once), crawled_once)


@pytest.fixture
def busy(home, busy_once):
    return shutil.copytree(busy_once, home, dirs_exist_ok=True)


@pytest.fixture(scope="session")
def published_once(made_once, busy_once):
    return made_once("published", lambda _: write_site.fn(load_settings()), busy_once)


@pytest.fixture
def published(home, published_once):
    """The busy home, after its first night."""
    return shutil.copytree(published_once, home, dirs_exist_ok=True)


@pytest.fixture
def site(published_once):
    return published_once / "site"


@pytest.fixture(scope="session")
def released_once(made_once, busy_once):
    return made_once("released", lambda _: create(load_settings(), "r1"), busy_once)


@pytest.fixture
def released(home, released_once):
    """The busy home, with the release r1."""
    return shutil.copytree(released_once, home, dirs_exist_ok=True)
