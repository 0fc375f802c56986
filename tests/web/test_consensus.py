import pytest

from tests.support.annotating import AUTOMATIC, CAUSE, FIX, OTHER, SUMMARY, add_report, publish

DISSENT = AUTOMATIC | {"root_cause": OTHER}
BEST = "SELECT tier, author, root_cause FROM labels"


def disagree(lab, first, second):
    first.label(**DISSENT)
    lab.file()
    second.label()
    lab.file()


def test_one_opinion_changes_the_items_and_two_alike_make_a_consensus(lab, sql):
    a, b = lab.seats("ab")
    a.label(**DISSENT)
    lab.file()
    assert sql("SELECT tier, reference FROM items WHERE task = 'root_cause'") == [("single", OTHER)]
    assert a.open() is None

    assert b.open() == "first"
    assert b.state["work"]["spans"] == b.marked(**AUTOMATIC)["spans"]
    assert b.state["sides"] == []
    assert "annotator-a" not in b.html
    b.label(**DISSENT | {"root_cause": OTHER.removesuffix(".")})
    lab.file()
    assert sql(BEST) == [("consensus", "annotator-a + annotator-b", OTHER)]
    assert sql("FROM annotation_queue") == []
    figures = "SELECT shown, incidents, kappa, changed FROM agreement WHERE field = 'root_cause'"
    assert sql(figures) == [("prefilled", 1, 1.0, 1.0)]
    assert "1.00" in a.client.get("/agreement").text


def test_a_third_person_settles_a_disagreement_and_a_late_decision_overturns_nothing(lab, sql):
    a, b, c = lab.seats("abc")
    disagree(lab, a, b)
    assert sql("SELECT reason FROM annotation_queue") == [("disagreement",)]
    assert c.open() is None

    a.open("adjudicate")
    assert a.state["disputed"] == ["root_cause"]
    assert a.state["work"]["spans"] == a.marked(summary=SUMMARY, mitigation=FIX)["spans"]
    c.label("adjudicate", **AUTOMATIC)
    lab.file()
    assert "finished by others" in a.send("label", a.marked(**DISSENT)).json()["warning"]
    lab.file()
    assert sql(BEST) == [("consensus", "annotator-c", CAUSE)]
    assert sql("SELECT count(*) FROM internal.labels WHERE author = 'annotator-a'") == [(1,)]


def test_corrected_times_and_an_exclusion_reach_the_incident(lab, sql):
    a, b = lab.seats("ab")
    for seat, reason in (a, "Not an incident"), (b, "A drill"):
        seat.open()
        seat.send("label", {"excluded": reason, "started_at": "2026-03-02T00:30:00-08:00"})
        lab.file()
    assert sql("SELECT stage, strftime(started_at, '%d %H:%M') FROM incidents") == [
        ("excluded", "02 08:30")
    ]
    assert sql("SELECT tier, (SELECT count(*) FROM items) FROM labels") == [("consensus", 0)]


def test_a_revised_report_is_queued_again_with_its_change_and_the_label_stays(lab, store, sql):
    a, b = lab.seats("ab")
    for seat in a, b:
        seat.label()
        lab.file()
    postmortem = "The renewal job had lost its <credentials>."
    text = f"{SUMMARY} {CAUSE} {FIX}\n{postmortem}"
    add_report(store, "first", text=text, revision=2)
    publish(store)
    lab.file()
    assert sql("SELECT reason FROM annotation_queue") == [("revised",)]
    assert sql("SELECT tier, revision FROM internal.best_labels") == [("consensus", 1)]

    assert a.open() == "first"
    assert a.state["report"][a.state["added"][-1] :] == postmortem
    assert f"<del>{SUMMARY} {CAUSE} {OTHER} {FIX}</del>" in a.html
    for seat in a, b:
        seat.label(**AUTOMATIC | {"root_cause": postmortem})
        lab.file()
    assert sql("SELECT root_cause FROM labels") == [(postmortem,)]
    assert sql("FROM annotation_queue") == []


def test_a_blank_page_holds_no_suggestion_and_is_counted_apart(one_report, open_lab, sql):
    lab = open_lab(blank_share=1)
    [a] = lab.seats("a")
    a.open()
    assert a.state["work"]["spans"] == []
    assert [a.state["preview"][task] for task in ("root_cause", "mitigation")] == ["", ""]
    assert SUMMARY not in a.send("draft", a.marked(root_cause=CAUSE)).text
    a.label(**AUTOMATIC)
    lab.file()
    assert sql("SELECT DISTINCT shown, annotations, changed FROM agreement") == [("blank", 1, 0)]


def test_one_of_the_two_cannot_settle_alone(lab, sql):
    a, b = lab.seats("ab")
    disagree(lab, a, b)
    for seat, texts in (a, AUTOMATIC), (b, DISSENT):
        seat.label("adjudicate", **texts)
        lab.file()
        assert sql("SELECT tier FROM labels") == [("single",)]
        assert seat.open("adjudicate") is None
    a.label("adjudicate")
    lab.file()
    assert sql(BEST) == [("consensus", "annotator-b + annotator-a", OTHER)]


@pytest.mark.parametrize("released", [False, True])
def test_a_consensus_gives_the_items_of_the_preview_held_or_not(store, open_lab, sql, released):
    thin = {"summary": "It was slow.", "root_cause": CAUSE}
    add_report(store, "thin", text=" ".join(thin.values()), marked=thin)
    publish(store)
    lab = open_lab()
    for seat in lab.seats("ab"):
        seat.open()
        work = seat.marked(**thin) | {"released": released}
        preview = seat.send("draft", work).json()["preview"]
        assert preview["items"][0]["outcome"] == ("included" if released else "held")
        seat.send("label", work)
        lab.file()
        shown = [(preview["symptoms"], preview["root_cause"])] * released
        assert sql("SELECT input, reference FROM items") == shown
    assert sql("SELECT tier FROM labels") == [("consensus",)]


def test_every_marked_sentence_is_in_the_reference_or_shown_as_cut(store, open_lab, sql):
    steps = [
        f"Relay {n} then passed the stale route to each of its peers in turn." for n in range(9)
    ]
    text = f"{SUMMARY} {CAUSE}\n- {OTHER}\n{' '.join(steps)}"
    add_report(store, "long", text=text, marked={"summary": SUMMARY, "root_cause": CAUSE})
    publish(store)
    lab = open_lab()
    [a] = lab.seats("a")
    a.open()

    def cause_of(work):
        preview = a.send("draft", work).json()["preview"]
        return preview["root_cause"], preview["items"][0]["cut"]

    short = a.marked(summary=SUMMARY, root_cause=f"{CAUSE}\n- {OTHER}")
    reference, cut = cause_of(short)
    assert (reference, cut) == (f"{CAUSE} {OTHER}", "")

    long = a.marked(summary=SUMMARY, root_cause=text.removeprefix(f"{SUMMARY} "))
    reference, cut = cause_of(long)
    assert cut
    for sentence in CAUSE, OTHER, *steps:
        assert (sentence in reference) != (sentence in cut)
    a.send("label", long)
    lab.file()
    assert sql("SELECT reference FROM items") == [(reference,)]
