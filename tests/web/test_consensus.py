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
    assert [each["reference"] for each in a.state["preview"]] == ["", ""]
    assert SUMMARY not in a.send("draft", a.marked(root_cause=CAUSE)).text
    a.label(**AUTOMATIC)
    lab.file()
    assert sql("SELECT DISTINCT shown, annotations, changed FROM agreement") == [("blank", 1, 0)]
