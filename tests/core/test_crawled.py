"""A crawled incident takes its built-in case."""

import pytest

from cloudir import core
from cloudir.labelling import default_labeller
from cloudir.labelling.built_in import fingerprint
from cloudir.labelling.words import words_of
from cloudir.settings.labelling import LabellingSettings
from tests.support.accounts import (
    CAUSE,
    FIX,
    SUMMARY,
    TITLE,
    add_label,
    add_reports,
    curate,
    marked,
)
from tests.support.chat_server import ChatServer
from tests.support.labeller import DRAFT, SEEN, writing

READ = f"{TITLE}\n{SUMMARY} {CAUSE}"
WRITTEN = "The thumbnail proxy's certificate had expired."
ITEMS = "SELECT task, tier FROM items ORDER BY task DESC"
TAKEN = [("root_cause", "model")]


@pytest.fixture(autouse=True)
def one_case(store, monkeypatch):
    """An invented case in place of the package's, whose reports are not ours to keep."""
    store.publish()
    key = {"source": "acme", "incident_id": "one"}
    case = {"symptoms": SEEN, "findings": [], "root_cause": WRITTEN, "mitigation": None}
    passages = {"summary": [fingerprint(SUMMARY)], "root_cause": [fingerprint(CAUSE)]}
    read = {"posts": ["one"], "words": len(words_of(READ)), "passages": passages}
    monkeypatch.setattr(core, "cases", lambda: [key | case | {"failure_type": "other"}])
    monkeypatch.setattr(core, "fingerprints", lambda: [key | read])


def test_it_is_the_item_and_no_labeller_is_paid_for_it(configure, store, sql):
    add_reports(store, {"one": READ})
    with ChatServer() as server:
        curate(configure(f'{server.entry("reader")}[labelling]\nlabeller = "reader"'))
    assert sql("SELECT input, reference, tier FROM items") == [(SEEN, WRITTEN, "model")]
    assert sql("SELECT author, root_cause FROM labels") == [(core.NAME, CAUSE)]
    assert server.requests == []


@pytest.mark.parametrize(
    ("report", "items"),
    [
        (READ.upper().replace(" ON ", "  on "), TAKEN),
        (f"{READ} We are sorry for the trouble that this has brought you.", TAKEN),
        (f"{TITLE}\n{SUMMARY} We will share the cause soon.", []),
        (f"{READ} {FIX}", [("root_cause", "auto"), ("mitigation", "auto")]),
    ],
    ids=["retyped", "an apology added", "not yet explained", "a remedy added"],
)
def test_it_holds_only_for_the_account_that_was_read(configure, store, sql, report, items):
    add_reports(store, {"one": report})
    curate(configure())
    assert sql(ITEMS) == items


def test_a_labeller_reads_a_report_that_has_grown_and_its_case_stays(configure, store, sql):
    add_reports(store, {"one": f"{READ} We are sorry for the trouble that this has brought you."})
    with ChatServer(writing(DRAFT | {"mitigation": None})) as server:
        settings = configure(f'{server.entry("reader")}[labelling]\nlabeller = "reader"')
        curate(settings)
    curate(settings.model_copy(update={"labelling": LabellingSettings()}))
    assert sql("SELECT author FROM labels") == [("reader",)]


def test_a_report_as_it_was_read_needs_no_encoder(configure, store, sql, monkeypatch):
    monkeypatch.setattr(default_labeller, "read", None)
    monkeypatch.setattr(core, "words_without_case", lambda: {("acme", "two"): len(words_of(READ))})
    add_reports(store, {"one": READ, "two": READ})
    curate(configure())
    assert sql("SELECT incident_id, stage FROM incidents ORDER BY 1") == [
        ("one", "included"),
        ("two", "no_answer"),
    ]


def test_one_that_gave_no_case_is_labelled_once_it_has_grown(configure, store, sql, monkeypatch):
    monkeypatch.setattr(core, "words_without_case", lambda: {("acme", "two"): len(words_of(READ))})
    add_reports(store, {"two": f"{READ} {FIX}"})
    curate(configure())
    assert sql(ITEMS) == [("root_cause", "auto"), ("mitigation", "auto")]


def test_a_persons_label_comes_first(configure, store, sql):
    add_reports(store, {"one": READ})
    add_label(settings := configure(), marked(READ, root_cause=CAUSE))
    curate(settings)
    assert sql(ITEMS) == [("root_cause", "single")]


def test_a_private_source_of_the_same_name_takes_none(configure, store, sql):
    add_reports(store, {"one": READ}, private=True)
    curate(configure())
    assert sql(ITEMS) == [("root_cause", "auto")]


def test_it_can_be_turned_off_and_on(configure, store, sql):
    add_reports(store, {"one": READ})
    on, off = configure(), configure("[labelling]\nbuilt_in_cases = false")
    for settings, tier in [(on, "model"), (off, "auto"), (on, "model")]:
        curate(settings)
        assert sql(ITEMS) == [("root_cause", tier)]
