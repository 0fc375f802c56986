from dataclasses import replace
from datetime import timedelta

import pytest

from cloudir.labelling import default_labeller, quoting
from cloudir.labelling.leaks import TOO_LITTLE
from cloudir.labelling.storage import MainPost
from cloudir.records import Case, Finding, Reference
from tests.support.accounts import (
    CAUSE,
    DAY,
    FIX,
    REPORT,
    SUMMARY,
    TITLE,
    add_label,
    add_reports,
    curate,
    marked,
    typed,
)

ITEMS = "SELECT task, tier, input, reference FROM items ORDER BY task DESC"
TOLD = f"{TITLE}\n{SUMMARY}"


@pytest.fixture
def settings(configure, store):
    add_reports(store, {"one": REPORT})
    curate(settings := configure())
    return settings


def test_an_imported_label_borrows_what_it_lacks_and_follows_the_auto_label(settings, sql):
    imported = typed("acme", "one", root_cause="A lapsed certificate.")
    add_label(settings, imported)
    assert sql(ITEMS) == [
        ("root_cause", "single", TOLD, "A lapsed certificate."),
        ("mitigation", "auto", TOLD, FIX),
    ]
    add_label(settings, marked(REPORT, "auto", summary=SUMMARY, mitigation="renewing the cert"))
    assert sql(ITEMS)[1] == ("mitigation", "auto", TOLD, "Renewing the cert.")


def test_each_part_comes_from_the_best_case_that_has_it(settings, sql):
    seen, found = (
        "One upload in ten timed out in Europe for an hour.",
        Finding("logs", "TLS errors."),
    )
    parts = {
        "symptoms": seen,
        "findings": (found,),
        "root_cause": "Lapsed.",
        "mitigation": "Renewed.",
    }
    add_label(settings, typed("acme", "one", "model", **parts))
    add_label(settings, typed("acme", "one", "single", mitigation="They bought a new one."))
    add_label(settings, typed("acme", "one", "consensus", root_cause="A lapsed certificate."))
    assert sql(ITEMS) == [
        ("root_cause", "consensus", seen, "A lapsed certificate."),
        ("mitigation", "single", seen, "They bought a new one."),
    ]
    assert sql("FROM findings") == [("acme", "one", 1, "logs", "TLS errors.")]


def test_a_reference_that_another_authors_symptoms_give_away_is_held(settings, sql):
    add_label(settings, typed("acme", "one", root_cause="Image uploads in Europe timed out."))
    assert sql("SELECT task FROM items") == [("mitigation",)]


def test_a_borrowed_reference_is_judged_against_the_input_that_is_used(settings, sql):
    thin = Case("Errors.", (), Reference("Lapsed.", TOO_LITTLE), Reference(FIX, TOO_LITTLE))
    add_label(settings, replace(typed("acme", "one", "model"), case=thin))
    add_label(settings, typed("acme", "one", symptoms=SUMMARY, root_cause=CAUSE))
    assert sql(ITEMS)[1] == ("mitigation", "model", SUMMARY, FIX)


def test_a_models_case_holds_only_for_the_text_that_it_read(settings, store, sql):
    add_label(settings, typed("acme", "one", "model", symptoms=SUMMARY, root_cause="Lapsed."))
    add_reports(store, {"one": f"{REPORT} Galleries were empty too."}, revision=2)
    curate(settings)
    assert sql("SELECT DISTINCT tier FROM items") == [("auto",)]


def test_what_an_annotator_leaves_unmarked_gives_no_item(settings, sql):
    add_label(settings, marked(REPORT, summary=SUMMARY, root_cause=CAUSE))
    assert sql("SELECT task, tier, failure_type FROM items") == [
        ("root_cause", "single", "configuration")
    ]


def test_the_higher_tier_wins_and_then_the_newest(settings, sql):
    for tier, author, best in [
        ("single", "a", "a"),
        ("single", "b", "b"),
        ("consensus", "c", "c"),
        ("single", "d", "c"),
    ]:
        add_label(settings, marked(REPORT, tier, author, root_cause=CAUSE))
        assert sql("SELECT author FROM labels") == [(best,)]


def test_stage_says_why_an_incident_gives_no_item(settings, store, sql):
    add_reports(store, {"mute": f"{TITLE}\n{SUMMARY}", "bare": f"Outage\n{CAUSE}"})
    curate(settings)
    add_label(settings, replace(marked(REPORT, root_cause=CAUSE), excluded="A test post."))
    assert sql("SELECT incident_id, stage FROM incidents ORDER BY ALL") == [
        ("bare", "held"),
        ("mute", "no_answer"),
        ("one", "excluded"),
    ]
    assert sql(ITEMS) == []


def test_the_default_labeller_says_only_that_it_found_no_answer():
    case = default_labeller.label(MainPost("acme", "mute", 1, TOLD)).case
    assert case.root_cause == Reference("", "The default labeller found no specific cause.")
    assert case.mitigation == Reference("", "The default labeller found no specific remedy.")


def test_a_run_that_holds_items_says_how_many_wait(settings, store, caplog):
    def told(**reports):
        caplog.clear()
        add_reports(store, reports)
        with caplog.at_level("INFO", "cloudir"):
            curate(settings)
        return [line for line in caplog.messages if 'labeller = "MODEL"' in line]

    [first], [second] = told(bare=f"Outage\n{CAUSE}"), told(other=f"Incident\n{CAUSE}")
    assert first.startswith("Held items that wait: 1.")
    assert second.startswith("Held items that wait: 2.")
    assert told(mute=TOLD) == []


def test_a_quiet_night_has_nothing_to_do(settings, store):
    assert store.rows("labelling.unlabelled", version=default_labeller.VERSION) == []
    with store.transaction() as session:
        assert session.rows("items.pending") == []


def test_a_new_labeller_changes_no_item_that_it_labels_alike_and_no_persons_label(
    settings, store, sql, monkeypatch
):
    add_reports(store, {"two": REPORT})
    curate(settings)
    add_label(settings, marked(REPORT, root_cause=CAUSE))
    versions = "SELECT item_id, version FROM internal.current_items ORDER BY ALL"
    before = sql(versions)
    monkeypatch.setattr(default_labeller, "VERSION", "next")
    curate(settings)
    assert sql("SELECT tier, version FROM labels ORDER BY incident_id") == [
        ("single", ""),
        ("auto", "next"),
    ]
    assert sql(versions) == before


def test_the_keyword_screen_can_be_turned_on_and_off(settings, configure, store, sql):
    add_reports(store, {"vague": f"{TITLE}\n{SUMMARY} This was due to an internal issue."})
    keywords = configure('[labelling]\nscreen = "keywords"')
    for chosen, stage in [(settings, "no_answer"), (keywords, "included"), (settings, "no_answer")]:
        curate(chosen)
        assert sql("SELECT stage FROM incidents WHERE incident_id = 'vague'") == [(stage,)]


def test_three_in_ten_events_are_tested_and_a_merge_keeps_them_so(settings, store, sql):
    add_reports(store, {f"post-{number}": REPORT for number in range(300)})
    curate(settings)
    sides = dict(sql("SELECT incident_id, string_agg(DISTINCT split) FROM items GROUP BY ALL"))
    assert set(sides.values()) == {"pool", "test"}
    assert list(sides.values()).count("test") / len(sides) == pytest.approx(0.3, abs=0.06)
    pool, test = (min(name for name in sides if sides[name] == side) for side in ("pool", "test"))
    with store.transaction() as session:
        session.append("aliases", [{"source": "acme", "event_id": test, "merged_into": pool}])
    assert sql(f"SELECT DISTINCT split FROM items WHERE incident_id = '{pool}'") == [("test",)]


def test_an_item_is_provisional_for_21_days_by_the_sites_date_unless_final(settings, store, sql):
    add_reports(store, {"final": REPORT}, is_final=True)
    curate(settings)
    for days, provisional in [(20, [("one",)]), (22, [])]:
        crawl = {"source": "acme", "site": "", "site_date": DAY + timedelta(days=days)}
        with store.transaction() as session:
            session.append("crawls", [crawl])
        assert sql("SELECT DISTINCT incident_id FROM items WHERE provisional") == provisional


def test_the_first_run_of_a_new_version_says_how_many_items_changed(settings, monkeypatch, caplog):
    monkeypatch.setattr(default_labeller, "VERSION", "next")
    monkeypatch.setattr(quoting, "input_from", lambda *_: f"{TOLD} Galleries were empty.")
    curate(settings)
    curate(settings)
    [message] = [each for each in caplog.messages if "has changed the items" in each]
    assert "2 have a new input, 0 have a new reference, 0 were added and 0 dropped" in message
