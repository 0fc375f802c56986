"""A person can find and change all that they submitted, and what rested on it follows."""

import pytest

from tests.support.annotating import AUTOMATIC, CAUSE, OTHER

DISSENT = AUTOMATIC | {"root_cause": OTHER}
BEST = "SELECT tier, author, root_cause FROM labels"


def correct(lab, seat, activity="annotate", **texts):
    seat.reopen(activity)
    seat.label(activity, **texts)
    lab.file()


def test_a_correction_ends_a_consensus_and_going_back_restores_it(lab, sql):
    a, b = lab.seats("ab")
    for seat in a, b:
        seat.label()
        lab.file()
    kappa = sql("SELECT kappa FROM agreement WHERE field = 'root_cause'")
    correct(lab, a, **DISSENT)
    assert sql(BEST) == [("single", "annotator-a", OTHER)]
    assert sql("SELECT reason FROM annotation_queue") == [("disagreement",)]
    assert sql("SELECT kappa FROM agreement WHERE field = 'root_cause'") == kappa
    correct(lab, a, **AUTOMATIC)
    assert sql(BEST) == [("consensus", "annotator-b + annotator-a", CAUSE)]
    assert sql("FROM annotation_queue") == []


@pytest.mark.parametrize("is_stored", [True, False])
def test_the_last_word_stands_and_a_correction_can_be_left(lab, sql, is_stored):
    [a] = lab.seats("a")
    a.label()
    for texts in DISSENT, AUTOMATIC:
        if is_stored:
            lab.file()
        a.reopen()
        a.label(**texts)
    a.reopen()
    a.open()
    assert a.state["work"]["spans"] == a.marked(**AUTOMATIC)["spans"]
    a.send("draft", a.marked(**DISSENT))
    a.send("skip")
    lab.file()
    assert sql(BEST) == [("single", "annotator-a", CAUSE)]
    assert sql("FROM internal.skips") == []


def test_only_its_author_changes_a_decision(lab, sql):
    a, b, c = lab.seats("abc")
    for seat, texts in (a, DISSENT), (b, AUTOMATIC):
        seat.label(**texts)
        lab.file()
    c.label("adjudicate", **AUTOMATIC)
    lab.file()
    correct(lab, b, **DISSENT)
    assert "annotator-c settled this report" in b.html
    assert sql(BEST) == [("consensus", "annotator-c", CAUSE)]
    correct(lab, c, "adjudicate", **DISSENT)
    assert sql(BEST) == [("consensus", "annotator-c", OTHER)]


def test_the_list_is_ones_own_and_can_be_searched(lab):
    a, b = lab.seats("ab")
    a.label()
    lab.file()
    for seat, query, count in (a, "EXPIRED uploads", 1), (a, "printer", 0), (b, "", 0):
        assert seat.client.get("/history", params={"q": query}).text.count(">Change<") == count
    reply = a.client.post("/api/reopen/review", json={"subject": "no/such"})
    assert (reply.status_code, "no longer in the store" in reply.text) == (409, True)
