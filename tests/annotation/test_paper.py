import json
from datetime import UTC, datetime

import pytest

from cloudir.annotation.paper.export import export_paper
from cloudir.annotation.paper.importing import import_records
from cloudir.annotation.paper.reading import read_records
from cloudir.errors import BadInputError
from cloudir.store.snapshot import reading
from tests.support.annotating import CAUSE, FIX, SOURCE, SUMMARY, add_report, publish

REWORDED = "A certificate ran out, and nobody had noticed.\n\nIt was the gateway’s."
KNOWN = {
    "title": "Photo uploads fail",
    "severity": "minor",
    "status": "resolved",
    "start_timezone": "PST",
    "start_time": "2026-03-01 23:40",
    "end_timezone": "PDT",
    "end_time": "2026-03-08 09:00",
    "summary": SUMMARY,
    "impact": "N/A",
    "root cause": REWORDED,
    "mitigation": FIX.upper().replace(" ", "  "),
    "long-term mitigation": "N/A",
    "diagnosis": "N/A",
    "workaround": "N/A",
    "updates": "N/A",
    "is_confused": True,
    "is_included": True,
    "is_completed": True,
    "is_saved": True,
    "last_save_time": "2026-04-01 10:00",
}
UNCRAWLED = KNOWN | {
    "title": "Invoices arrive late",
    "start_time": "2025-01-05 08:00",
    "summary": "For three hours, customers in every region received their monthly invoices late.",
    "root cause": "A batch job held a lock on the ledger table.",
    "mitigation": "We stopped the batch job.",
    "updates": "08:10 PST on 5 Jan 2025:\nWe are looking.\n\n09:00 PST on 05 Jan 2025: "
    "We stopped the batch job.",
    "note": ["a key of the lab's own"],
}


@pytest.fixture
def write(tmp_path):
    def file(entries, encoding="utf-8"):
        path = tmp_path / "labels.json"
        path.write_text(entries if isinstance(entries, str) else json.dumps(entries), encoding)
        return path

    return file


@pytest.fixture
def exported(store, tmp_path):
    def export():
        publish(store)
        with reading(store.home) as session:
            files = export_paper(session, tmp_path / "export")
        return {path.stem: json.loads(path.read_text()) for path in files}

    return export


def test_labels_go_in_as_consensus_and_come_out_unchanged(store, write, cloudir, sql, exported):
    add_report(store, "known")
    entries = {"known": KNOWN, "uncrawled": UNCRAWLED}
    path = write(entries | {"unfinished": KNOWN | {"is_completed": False}})
    result = cloudir("import", "labels", path, "--source", SOURCE, "--format", "json")
    assert (result.code, "1 left out" in result.err) == (0, True)
    told = [(row["incident"], row["items"], row["not_in_report"]) for row in json.loads(result.out)]
    assert told == [("known", 2, "root_cause"), ("created", 2, "")]
    assert sql("SELECT tier, root_cause FROM labels WHERE incident_id = 'known'") == [
        ("consensus", REWORDED)
    ]
    times = "SELECT strftime(started_at, '%d %H:%M'), strftime(ended_at, '%d %H:%M') FROM incidents"
    assert sql(f"{times} WHERE incident_id = 'known'") == [("02 07:40", "08 16:00")]
    [(report,)] = sql("SELECT report FROM incidents WHERE incident_id = 'uncrawled'")
    assert "[2025-01-05 17:00 UTC] update\nWe stopped the batch job." in report
    assert sql("FROM annotation_queue") == []
    assert exported() == {SOURCE: entries}


def test_importing_again_adds_nothing_and_the_last_file_wins(store, write, configure, sql):
    add_report(store, "known")
    settings = configure()
    for cause in CAUSE, CAUSE, REWORDED, CAUSE:
        records = read_records([write({"known": KNOWN | {"root cause": cause}})])
        import_records(settings, SOURCE, records)
    # A label that comes back is the newest again, and is not stored twice.
    assert sql("SELECT count(*) FROM internal.labels WHERE tier = 'consensus'") == [(2,)]
    assert sql("SELECT root_cause FROM labels") == [(CAUSE,)]


def test_an_export_promotes_no_label_and_holds_no_private_source(store, write, configure, exported):
    add_report(store, "known")
    settings = configure()
    import_records(settings, "our-own", read_records([write({"secret": UNCRAWLED})]))
    [(source, entries)] = exported().items()
    assert (source, list(entries["known"])) == (SOURCE, list(KNOWN))
    assert (entries["known"]["root cause"], entries["known"]["is_completed"]) == (CAUSE, False)
    assert entries["known"]["updates"].startswith(f"09:00 UTC on 02 Mar 2026: {SUMMARY}")


def test_a_file_as_people_save_it_reads_the_same(write):
    [clean] = read_records([write({"known": KNOWN})])
    loose = {key.upper().replace(" ", "_"): value for key, value in KNOWN.items()}
    loose |= {"IMPACT": None, "DIAGNOSIS": " n/a", "START_TIME": "2026-03-01T23:40:00"}
    loose |= {"START_TIMEZONE": "America/Los_Angeles", "IS_INCLUDED": "yes"}
    for encoding in "utf-8-sig", "utf-16", "cp1252":
        [read] = read_records([write(json.dumps({"known": loose}, ensure_ascii=False), encoding)])
        assert vars(read) | {"rest": None} == vars(clean) | {"rest": None}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("{", "cannot be read as JSON"),
        ("[" * 100_000, "cannot be read as JSON"),
        ('{"a": {"root cause": "\\ud83d"}}', "cannot be read as JSON"),
        ('{"a": {}, "a": {}}', "'a' occurs 2 times"),
        ([KNOWN], "maps no incident id"),
        (KNOWN, "incident 'title': it holds no fields"),
        ({"a": {"cause": "x"}}, 'no key "root cause"'),
        ({"a": KNOWN | {"summary": 3}}, '"summary" is not text'),
        (
            {"a": KNOWN | {"start_time": "03/04/2026 10:00"}},
            "March or April. Write it as 2026-03-01 14:30",
        ),
        ({"a": KNOWN | {"start_time": "2026-03-01"}}, "has no time of day"),
        ({"a": KNOWN | {"start_timezone": "CST"}}, "not one known time zone"),
        ({"a": KNOWN | {"start_timezone": "N/A"}}, "has no zone"),
        ({"a": KNOWN | {"end_time": "2020-01-01 00:00"}}, "ends before it starts"),
        ({"a": KNOWN | {"is_included": "perhaps"}}, "true or false"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_bad_file_is_refused_with_its_cause(write, content, words):
    with pytest.raises(BadInputError, match=r"labels\.json") as refusal:
        read_records([write(content)])
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    ("source", "words"),
    [("new", 'without a "title"'), ("../up", "cannot name"), ("GitHub", "github")],
)
def test_a_refused_import_stores_nothing(write, cloudir, sql, source, words):
    path = write({"good": KNOWN, "untitled": KNOWN | {"title": "N/A"}})
    result = cloudir("import", "labels", path, "--source", source)
    assert (result.code, words in result.err) == (2, True)
    assert sql("SELECT source FROM internal.sources UNION SELECT source FROM incidents") == []


@pytest.mark.parametrize(
    "written", ["1 Mar 2026 11:40 pm", "2026/03/01 23:40", "01.03.2026 23:40", "2026-03-02T07:40Z"]
)
def test_a_time_may_be_spelled_in_any_plain_way(write, written):
    [record] = read_records([write({"a": KNOWN | {"start_time": written}})])
    assert record.started_at == datetime(2026, 3, 2, 7, 40, tzinfo=UTC)


def test_what_is_pasted_unseen_changes_no_id_or_label(write):
    pasted = {"root cause": f"\x1b[1m{REWORDED}\x1b[0m".replace(" ", "\xa0")}
    assert read_records([write({"\u200bone": KNOWN | pasted})]) == read_records(
        [write({"one": KNOWN})]
    )
