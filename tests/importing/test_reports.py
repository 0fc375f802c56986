import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloudir.errors import BadInputError
from cloudir.importing.dates import read_date
from cloudir.importing.part_names import PartNames
from cloudir.importing.reading import read_reports
from cloudir.importing.storage import save_reports

TITLE = "Checkout failed"
SUMMARY = "For two hours, customers in Europe saw an error page when they tried to pay for orders."
CAUSE = "The certificate of the payment gateway had expired, since its renewal job was turned off."
FIX = "We issued a new certificate and restarted the gateway."
TEXTS = {"summary": SUMMARY, "root_cause": CAUSE, "mitigation": FIX}
CLEAN = f"""id,title,date,summary,root_cause,mitigation
P-1,{TITLE},2026-03-25,"{SUMMARY}","{CAUSE}",{FIX}
"""
WRAPPED = CAUSE.replace("its renewal", "its\nrenewal")
SAVED = {
    "clean.csv": CLEAN,
    "typed.csv": "Postmortems 2026\n\nKey;Resolution;Subject;RCA;Start date (UTC);Overview;Team\n"
    f"P-1;{FIX};{TITLE};{CAUSE};25/03/2026;{SUMMARY};Payments\n;;;;;;\nTotal: 1\n",
    "tabs.txt": f"ID\tTitle\tDate\tSummary\tCause\tFix\n"
    f"P-1\t{TITLE}\t46106\t{SUMMARY}\t{CAUSE}\t{FIX}",
    "one.json": json.dumps(
        {"id": "P-1", "name": TITLE, "date": "March 25th, 2026"} | TEXTS | {"mitigation": [FIX]}
    ),
    "body.jsonl": json.dumps(
        {"id": "P-1", "title": TITLE, "date": 1774396800}
        | {"body": f"## Summary\n{SUMMARY}\n## Root cause\n{CAUSE}\n## Fix\n{FIX}"}
    ),
    "P-1.md": f"# {TITLE}\n\n**Date:** 25 Mar 2026\n\n## 1. Summary\n{SUMMARY}\n\n"
    f"## 2. Root Cause(s)\n{WRAPPED}\n\n## 3. Resolution & recovery\n{FIX}\n## Action items\nTBD",
    "front.md": f'---\nid: P-1\ntitle: "{TITLE}"\ndate: 2026-03-25\ntags: [a]\n---\n'
    f"### Summary\n{SUMMARY}\n### Root cause\n{CAUSE}\n### Mitigation\n{FIX}",
    "P-1.txt": f"{TITLE}\nDate: 25.03.2026\n\nSUMMARY\n{SUMMARY}\n\nRoot cause: {WRAPPED}\n\n"
    f"Mitigation\n----------\n{FIX}",
    "jira.csv": "Summary,Issue key,Issue id,Resolution,Labels,Labels,Created,Description,"
    f'Custom field (Mitigation)\n{TITLE},P-1,10001,Done,a,b,25/Mar/26 12:00 AM,"h2. Summary\n'
    f'{SUMMARY}\n{{code}}\nFix: none\n{{code}}\nh2. Root cause\n{CAUSE} !graph.png!",{FIX}',
    "P-1.rst": f"{TITLE}\n===============\n\n:Date: 2026-03-25\n\nSummary\n-------\n{SUMMARY}\n\n"
    f"Root cause\n----------\n{WRAPPED}\n\n::\n\n  Fix: none\n\n"
    f"Fix\n---\n{FIX.replace('gateway', ':ref:`gateway <pay>`')}",
    "P-1.wiki": f"{{{{Outage\n| title = {TITLE}\n| start = 2026-03-25\n}}}}\n== Summary =="
    f"\n{SUMMARY}\n[[File:A.png|thumb|A graph]]"
    f"\n== Root cause ==\n{CAUSE}\n Fix: none\n== Resolution ==\n"
    + FIX.replace("new", "'''new'''").replace("gateway", "[[Gateway|gateway]]"),
    "P-1.mdx": f"import Chart from './chart'\n\n# {TITLE}\n\nDate: March 25-27, 2026\n\n"
    f'## Issue summary {{#top}}\n{SUMMARY}[^1]\n\n<Chart id="7" />\n\n## Why did it happen?\n'
    f"{CAUSE}\n```\nSeverity: fatal\n```\n## Immediate fix\n{FIX}\n\n![A graph](a.png)",
    "P-1.html.md.erb": f"---\ntitle: {TITLE}\nweight: 3\n---\n# <%= page.title %>\n"
    f"- **Date**: 2026-03-25\n- **Summary**:\n  {SUMMARY}\n- **Cause**: {CAUSE}\n- **Fix**: {FIX}",
    "P-1": f"# {TITLE}\n| Date | 2026-03-25 |\n|---|---|\n| Summary | {SUMMARY} |\n"
    f"## Root cause\n{CAUSE}\n## Resolution\n{FIX}".replace(
        "| Date", "| | |\n|---|---|\n| Date"
    ).replace("25 |\n|---|---|", "25 |"),
    "P-1.html": f"<head><title>{TITLE}</title><style>p {{}}</style></head><nav>Home</nav>"
    "<table><tr><th>Date</th><td>2026/03/25</td></tr></table>"
    f"<h2>Summary</h2><p>{SUMMARY}<h2>Root cause</h2><p>{WRAPPED}<p><h2>Mitigation</h2>{FIX}",
}


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, text, *mappings, day_first=None):
        (tmp_path / name).write_text(text)
        return read_reports([tmp_path / name], PartNames(mappings), day_first, {}).reports

    return write_and_read


@pytest.mark.parametrize("name", SAVED)
def test_every_form_of_a_postmortem_gives_the_same_incident_and_label(read, name):
    [report], [clean] = read(name, SAVED[name]), read("clean.csv", CLEAN)
    assert report.texts == TEXTS
    assert report.incident == clean.incident
    assert clean.incident.started_at == datetime(2026, 3, 25, tzinfo=UTC)


def test_a_cause_holds_its_subsections_and_not_the_next_section(read):
    text = f"# T\n## Root cause\n{CAUSE}\n### Trigger\nA reboot.\n## Timeline\nAt noon we met."
    [report] = read("2026-01-05-pay.md", text)
    assert report.texts == {"root_cause": f"{CAUSE} Trigger: A reboot."}
    assert report.incident.report.endswith("## Timeline\n- At noon we met.")
    assert report.incident.started_at == datetime(2026, 1, 5, tzinfo=UTC)


def test_a_mapping_names_a_column_and_wins_over_the_usual_name(read):
    [report] = read("a.csv", "Titel,Cause,Warum\nT,Software,A full disk", "root cause=Warum")
    assert report.texts == {"root_cause": "A full disk"}


def test_a_plain_date_or_a_flag_settles_the_order_of_day_and_month(read):
    text = "id,date,summary\n1,03/04/2026,a\n"
    assert read("a.csv", f"{text}2,25/04/2026,b")[0].incident.started_at.month == 4
    assert read("a.csv", f"{text}2,04/25/2026,b")[0].incident.started_at.month == 3
    assert read("a.csv", text, day_first=True)[0].incident.started_at.month == 4


@pytest.mark.parametrize(
    ("text", "mappings", "told"),
    [
        ("id,date,summary\n1,03/04/2026,a", [], "row 2: .* could be March or April. Pass --day"),
        ("id,date,summary\n1,March 2026,a", [], "row 2: .* not a whole date"),
        ("id,date,summary\n1,2026-03-04 10:00 XYZ,a", [], "known zone"),
        ("id,summary\n1,a\n1,b", [], "row 2 and .* row 3 differ, but have the same id"),
        ("id,why\n1,a", [], "no column for .* It has: id, why"),
        ("id,summary\n1,a", ["root_cause=Why"], "no column or heading has that name"),
        ("id,summary\n1,a", ["route_cause=Why"], "Did you mean root_cause"),
    ],
)
def test_what_is_ambiguous_is_refused_with_the_cause(read, text, mappings, told):
    with pytest.raises(BadInputError, match=told):
        read("a.csv", text, *mappings)


@pytest.mark.parametrize(
    "written", ["2026-03-04T14:30+02:00", "4 Mar 2026 14:30 UTC+2", "March 4, 2026 4:30 AM (PST)"]
)
def test_a_zone_is_honoured(written):
    assert read_date(written, "", None) == datetime(2026, 3, 4, 12, 30, tzinfo=UTC)


@given(
    st.dates(datetime(1995, 1, 1, tzinfo=UTC).date(), datetime(2040, 1, 1, tzinfo=UTC).date()),
    st.sampled_from(["%Y-%m-%d", "%Y%m%d", "%d/%m/%y", "%d.%m.%Y", "%A, %B %d, %Y", "%d-%b-%y"]),
)
def test_any_day_in_any_spelling_comes_back(day, spelling):
    assert read_date(day.strftime(spelling), "", True).date() == day


@pytest.mark.data_docs
def test_importing_makes_private_items_and_says_why_a_report_gave_none(
    configure, cloudir, sql, store, tmp_path, read
):
    settings = configure('[sources.ours]\nvendor = "Our shop"')
    folder = tmp_path / "postmortems"
    folder.mkdir()
    (folder / "list.csv").write_text(f"{CLEAN}secret-2,Blank,,,,\n")
    (folder / "notes.md").write_text("# Slow pages\nPages were slow for an hour on Monday.")
    result = cloudir("import", "reports", folder, "--source", "ours", "--format", "json")
    assert result.code == 0
    outcomes = {row["incident_id"]: row for row in json.loads(result.out)}
    assert [outcomes[each]["items"] for each in ("P-1", "notes", "secret-2")] == [2, 0, 0]
    assert "cause" in outcomes["notes"]["reason"]
    assert outcomes["secret-2"]["reason"] == "Quarantined: The report must hold an update"
    assert sql("SELECT tier, root_cause FROM labels WHERE incident_id = 'P-1'") == [
        ("single", CAUSE)
    ]
    assert sql(
        "SELECT started_at, posted_at, text, report LIKE '%[undated]%' "
        "FROM incidents JOIN updates USING (source, incident_id) WHERE incident_id = 'notes'"
    ) == [(None, None, "Pages were slow for an hour on Monday.", True)]
    assert sql("SELECT DISTINCT private, vendor FROM internal.current_items") == [
        (True, "Our shop")
    ]

    docs = "".join(page.read_text() for page in settings.home.glob("data-docs/**/*.html"))
    assert "The report must hold an update" in docs
    assert "secret-2" not in docs
    assert TITLE not in docs

    labels = sql("SELECT count(*) FROM internal.labels")
    assert save_reports(store, settings, "ours", read("again.txt", SAVED["tabs.txt"])) == 0
    assert sql("SELECT count(*) FROM internal.labels") == labels
    assert "never crawled" in cloudir("crawl", "--source", "ours").err


@pytest.mark.parametrize("source", ["github", "all", "a b"])
def test_private_reports_never_join_a_public_source(home, cloudir, tmp_path, source):
    (tmp_path / "a.csv").write_text(CLEAN)
    result = cloudir("import", "reports", tmp_path / "a.csv", "--source", source)
    assert (result.code, source in result.err, (home / "store").exists()) == (2, True, False)


def test_one_bad_file_stores_none(home, cloudir, tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN)
    result = cloudir("import", "reports", tmp_path / "a.csv", tmp_path / "b.csv", "--source", "s")
    assert (result.code, "b.csv" in result.err, (home / "store").exists()) == (2, True, False)
