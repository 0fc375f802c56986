from datetime import UTC, datetime, timedelta

import pytest

from cloudir.dataset.duplicates import Cause, same_causes
from cloudir.dataset.events import assign_posts, merge_by_cause
from cloudir.records import Incident
from cloudir.sources.report import UpdateText, compose
from cloudir.store.appends import append_labels, append_revisions
from tests.support.accounts import typed

NOON = datetime(2026, 3, 4, 12, tzinfo=UTC)
WRITE_UP = "A long account of what went wrong. " * 20
CAUSE = "A change to a storage policy at our provider blocked access to the machines' metadata."


@pytest.fixture
def post(store):
    """Store valid posts, each as (id, host, title, minutes after noon, text), and assign them."""

    def incident(incident_id, host, title, minutes, text):
        start = NOON + timedelta(minutes=minutes)
        report, updates = compose(title, [UpdateText(start, "resolved", text)])
        url = f"https://{host}.example/{incident_id}"
        return Incident(incident_id, title, url, None, "resolved", start, None, report, updates)

    def add(*posts, causes=()):
        checks = [
            {"source": "s", "incident_id": each[0], "revision": 1, "suite_hash": "-"}
            for each in posts
        ]
        with store.transaction() as session:
            append_revisions(session, "s", [incident(*each) for each in posts])
            session.append("checks", checks)
            labels = [typed("s", each, "auto", root_cause=CAUSE) for each in causes]
            append_labels(session, labels)
        assign_posts(store)
        merge_by_cause(store)

    return add


def duplicates(sql):
    return dict(sql("SELECT incident_id, duplicate_of FROM incidents WHERE stage = 'duplicate'"))


def test_one_event_is_told_from_two_that_share_a_title(post, sql):
    day = 1440
    post(
        ("first", "jira", "Slow search", 0, "Jira is slow."),
        ("other-page", "wiki", "Slow Search!", 3, "The wiki is slow."),
        ("later-page", "board", "Slow search", 40, "Jira is slow."),
        ("that-night", "wiki", "Slow search", 600, "Jira is slow."),
        ("stock-1", "code", "Some services", 5 * day, "This is resolved."),
        ("stock-2", "code", "Some services", 5 * day + 26, "This is resolved."),
        ("same-minute", "code", "Some services", 5 * day, "Something else."),
        ("report", "cloud", "Storage is slow", 9 * day, WRITE_UP),
        ("second-id", "cloud", "Queries fail", 9 * day + 50, WRITE_UP),
    )
    assert duplicates(sql) == {"other-page": "first", "later-page": "first", "second-id": "report"}


def test_a_late_earlier_post_joins_the_event_and_the_fullest_is_labelled(post, sql):
    post(("known", "jira", "Slow search", 5, "Slow."))
    post(("earlier", "wiki", "Slow search", 0, "It was slow, and this is why."))
    assert duplicates(sql) == {"earlier": "known"}
    assert sql("SELECT incident_id FROM internal.posts WHERE is_main") == [("earlier",)]


def test_a_shared_cause_merges_by_an_alias_and_assignments_stay(post, sql):
    post(("a", "code", "Actions", 0, "Down."), ("b", "code", "Spaces", 70, "Gone."))
    post(("c", "code", "Pages", -60, "Out."), causes=["b", "c"])
    assert duplicates(sql) == {"c": "b"}
    post(causes=["a"])
    assert duplicates(sql) == {"b": "a", "c": "a"}
    assert sql("SELECT bool_and(incident_id = event_id) FROM internal.assignments") == [(True,)]
    assert sql("SELECT DISTINCT merged_into FROM internal.aliases") == [("a",)]


@pytest.mark.parametrize(
    ("one", "other", "days", "are_one"),
    [
        (CAUSE, f"This was caused by {CAUSE.lower()}", 1, True),
        (CAUSE, CAUSE, 30, False),
        (CAUSE * 2, CAUSE * 2, 30, True),
        ("An expired certificate.", "An expired certificate.", 0, False),
        (CAUSE, "A change to a routing policy sent every request to one small pool.", 0, False),
    ],
)
def test_a_cause_must_be_telling_enough_for_the_time_between(one, other, days, are_one):
    causes = [Cause("s", "a", "", one, 0, True), Cause("s", "b", "", other, days * 86400, True)]
    assert any(a != b for a, b in same_causes(causes)) == are_one
