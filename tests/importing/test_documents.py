import zipfile
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

from cloudir.importing.dates import days_in
from cloudir.importing.part_names import PartNames
from cloudir.importing.reading import read_reports

SUMMARY = "## Summary\nRiders could not unlock bikes for an hour.\n"
CAUSE = "A cron job had emptied the table of locks."


@pytest.fixture
def read(tmp_path):
    def write_and_read(files, titles=None):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        return read_reports([tmp_path], PartNames(), None, titles or {})

    return write_and_read


@pytest.mark.parametrize(
    "rest",
    [
        "## Lessons learned\n### What went wrong\nNobody was paged.",
        "## What went well\nWe met.\n## What went wrong\nNobody was paged.",
        "## Contributing factors\n- Nobody was paged.",
        "## Timeline\n- Cause: nobody was paged.\n\n**Fix:** we met.",
        "## Timeline\n| Time | Event |\n|-|-|\n| 09:10 | Upgrades cause crashes |\n| Fix | Soon |",
        "```\nRoot cause: nobody was paged\nSeverity: fatal\n```",
        "## Action items\n### Mitigation\nPage somebody.",
    ],
)
def test_a_name_is_a_part_only_in_its_place(read, rest):
    [report] = read({"a.md": f"# Bikes stayed locked\n{SUMMARY}{rest}"}).reports
    assert not report.texts.keys() & {"root_cause", "mitigation"}
    assert report.incident.severity is None


def test_parts_are_found_under_a_title_that_sounds_like_one_and_beside_plans(read):
    text = (
        f"# Lessons from a rule preventing rides\n{SUMMARY}## What went wrong\n{CAUSE}\n"
        "## Remediation\nWe refilled <table name>.\n### Long-term improvements\nBuy a database."
    )
    [report] = read({"a.md": text}).reports
    assert report.incident.title == "Lessons from a rule preventing rides"
    assert (report.texts["root_cause"], report.texts["mitigation"]) == (
        CAUSE,
        "We refilled <table name>.",
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", f"# Bikes, 4 March 2026\n{SUMMARY}"),
        ("a.md", f"# Bikes\n**Date:** 4-6 March 2026\n{SUMMARY}"),
        ("a.md", f"# Bikes\nDate: 2026-03-04 09:00 to 2026-03-05 10:00\n{SUMMARY}"),
        ("2026-03-04.md", f"# Bikes\nStart: 09:00\n{SUMMARY}"),
        ("2026-05-20-bikes.md", f"# Bikes\n{SUMMARY}It began on March 4th."),
        ("2026-05-20-bikes.md", f"# Bikes\n{SUMMARY}## Timeline\n03/04/2026 Down\n03/25/2026 Up"),
        (
            "2026-03-04.md",
            f"# Bikes\n{SUMMARY}## Timeline\n### 2026-01-02\nSet\n### 2026-03-04\nDown",
        ),
        (
            "a.md",
            f"# Bikes\n{SUMMARY}## Timeline\n| At | What |\n|-|-|\n| 2026-03-04 09:00 | Down |",
        ),
    ],
)
def test_the_day_is_the_incidents_wherever_it_is_written(read, name, text):
    [report] = read({name: text}).reports
    assert report.incident.started_at.date() == date(2026, 3, 4)


@given(
    st.dates(date(2000, 1, 1), date(2040, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%d.%m.%Y", "%B %d, %Y", "%d %b %Y"]),
)
def test_prose_gives_its_days_and_no_other_number(day, spelling):
    text = f"Version 1.12.20 on 10.0.3.25 may fail since {day.strftime(spelling)}, 3 of 4 times."
    assert [found.date() for found in days_in(text, True, 2026)] == [day]


def test_a_log_gives_each_of_its_incidents(read):
    entries = (f"## 2026-03-0{day} Bikes {day}\n#{SUMMARY}### Cause\n{CAUSE}\n" for day in (4, 5))
    reports = read({"log.md": f"# Log\n{''.join(entries)}"}).reports
    assert [(each.incident.incident_id, each.incident.started_at.day) for each in reports] == [
        ("log#2026-03-04-bikes-4", 4),
        ("log#2026-03-05-bikes-5", 5),
    ]


def test_what_is_no_report_is_passed_over_and_a_bad_file_is_named(read):
    others = {
        "README.md": "# Reviews\nWe write one after each outage.",
        "postmortem-template.md": f"# 2026-01-01 Title\n{SUMMARY}",
        "writing.md": f"# Reviews\n{SUMMARY}## Root cause\n[name the fault] led to [the effect].",
        "all.md": "# 2026\n- [4 March 2026: bikes stayed locked](a.md)",
        "LICENSE": "Anyone may use this.",
        "graph.png": "",
        "latency.csv": "minute,ms\n1,20",
    }
    bad = {
        "b.md": f"# Docks\nDate: last spring\n{SUMMARY}",
        "c.csv": "id,date,summary\n1,2026-03-04,a\n2,03/04/2026,b",
        "d.docx": "not a zip file",
    }
    found = read(
        {"mail-template.md": f"# 2026-03-04 Mail template broke\n{SUMMARY}"} | others | bad
    )
    assert [each.incident.incident_id for each in found.reports] == ["mail-template"]
    assert {path.name for path in found.passed_over} == set(others)
    assert all(name in told for name, told in zip(bad, sorted(found.refusals), strict=True))


def test_paths_tell_clashing_ids_apart_and_a_stored_id_stays(read):
    files = {f"{team}/outage.md": f"# {team}\n{SUMMARY}" for team in ("bikes", "docks")}

    def ids(titles):
        return [each.incident.incident_id for each in read(files, titles).reports]

    assert ids({}) == ["bikes/outage.md", "docks/outage.md"]
    assert ids({"outage": "docks"}) == ["bikes/outage.md", "outage"]


def test_a_document_brings_in_no_other_file(read, tmp_path):
    text = f"Bikes\n=====\n\nCause\n-----\n{CAUSE}\n\n.. include:: {tmp_path / 'notes.cfg'}"
    [report] = read({"a.rst": text, "notes.cfg": "Not for the report."}).reports
    assert report.texts == {"root_cause": CAUSE}


def test_a_word_document_is_read_by_its_styles(read, tmp_path):
    paragraphs = [
        ("Heading1", "Bikes, 4 March 2026"),
        ("Heading2", "Root cause"),
        ("Normal", CAUSE),
    ]
    xml = '<w:p><w:pPr><w:pStyle w:val="{}"/></w:pPr><w:r><w:t>{}</w:t></w:r></w:p>'
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as document:
        document.writestr(
            "word/document.xml",
            '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">'
            f"<w:body>{''.join(xml.format(*each) for each in paragraphs)}</w:body></w:document>",
        )
    [report] = read({}).reports
    assert report.texts == {"root_cause": CAUSE}
    assert report.incident.started_at == datetime(2026, 3, 4, tzinfo=UTC)


def test_a_pdf_is_read_by_its_type_sizes_and_one_without_text_is_named(read, tmp_path):
    page = Figure()
    page.savefig(tmp_path / "scan.pdf")
    lines = [(20, "Bikes"), (14, "Root cause"), (10, CAUSE[:22]), (10, CAUSE[23:])]
    for number, (size, text) in enumerate(lines):
        page.text(0.1, 0.8 - number / 10, text, size=size)
    page.savefig(tmp_path / "a.pdf")
    found = read({})
    assert [(each.incident.title, each.texts) for each in found.reports] == [
        ("Bikes", {"root_cause": CAUSE})
    ]
    assert ["scan.pdf has no text" in told for told in found.refusals] == [True]


@given(
    st.lists(
        st.sampled_from(
            [*"#*-|:<>[]=\n", "\n\n", " ", "Date", "Summary", "Fix", "9:10", "Timeline"]
        )
    )
)
def test_no_mix_of_markup_breaks_the_reader(tmp_path_factory, pieces):
    path = tmp_path_factory.mktemp("any") / "2026-03-04.md"
    path.write_text("".join(pieces))
    found = read_reports([path], PartNames(), None, {})
    assert found.reports or found.passed_over


def test_a_sheet_finds_its_report_by_title_if_a_spreadsheet_rewrote_the_id(read):
    sheet = f"incident_id,title,input,root_cause,mitigation\n7,Bikes,No bike unlocks,{CAUSE},"
    reports = read({"007.md": f"# Bikes\n{SUMMARY}", "sheet.csv": sheet}).reports
    assert [each.incident.incident_id for each in reports] == ["007", "007"]


def test_a_link_to_nothing_is_named_and_stops_no_other_file(read, tmp_path):
    (tmp_path / "gone.md").symlink_to(tmp_path / "nowhere.md")
    found = read({"a.md": f"# Bikes\n{SUMMARY}"})
    assert (len(found.reports), ["gone.md" in told for told in found.refusals]) == (1, [True])
