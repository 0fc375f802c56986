import csv
import io

import pytest

from cloudir.importing.part_names import PartNames
from cloudir.importing.postmortems import postmortems_in

SUMMARY = "For two hours, riders in the north of the city could not unlock any bike with the app."
CAUSE = "The certificate of the lock gateway had expired, since its renewal job was turned off."
FIX = "We issued a new certificate and restarted the gateway."
REPORT = (
    f"# Bikes stayed locked\nDate: 2026-03-04\n## Summary\n{SUMMARY} This was caused by an expired "
    f"certificate. We fixed it by renewing the certificate.\n## Root cause\n{CAUSE}\n## Fix\n{FIX}"
)
ITEMS = "SELECT incident_id, task, input, reference FROM items ORDER BY 1, 2"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "reports").mkdir()
    (tmp_path / "reports" / "bikes.md").write_text(REPORT)
    (tmp_path / "reports" / "docks.md").write_text("# Docks\nThe map of docks was slow on Monday.")
    return tmp_path / "reports"


@pytest.fixture
def run(cloudir):
    return lambda path, *flags: cloudir("import", "reports", path, "--source", "ours", *flags)


def sheet_rows(result):
    return list(csv.DictReader(io.StringIO(result.out)))


def test_a_dry_run_shows_the_items_of_the_import_and_stores_nothing(home, folder, run, sql):
    shown = run(folder, "--dry-run")
    assert "Root cause  The certificate of the lock gateway" in shown.out
    assert "Left out    The default labeller found no specific cause." in shown.out
    bikes, _ = sheet_rows(run(folder, "--dry-run", "--format", "csv"))
    assert not (home / "store").exists()
    assert SUMMARY in bikes["input"]
    assert "certificate" not in bikes["input"]

    (folder / "copy.md").write_text(REPORT.replace("Bikes", "Scooters").replace("north", "south"))
    (folder / "broken.docx").write_text("Not Word.")
    (folder / "template.md").write_text(REPORT)
    imported = run(folder)
    assert imported.code == 1
    assert "broken.docx is damaged" in imported.err
    assert "not reports: 1 (template.md)" in imported.err
    items = sql(ITEMS)
    assert items[:2] == [
        ("bikes", task, bikes["input"], bikes[task]) for task in ("mitigation", "root_cause")
    ]
    assert [item[0] for item in items[2:]] == ["copy", "copy"]  # one day and cause, two incidents


def test_an_edited_sheet_is_the_items_and_outlasts_the_documents(home, folder, run, sql, tmp_path):
    bikes, docks = sheet_rows(run(folder, "--dry-run", "--format", "csv"))
    typed = "- No bike unlocks; is it the certificate?\nSee https://example.com/a/b"
    bikes |= {"input": f"'{typed}", "root_cause": "certificate expired", "mitigation": ""}
    with (tmp_path / "sheet.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows([bikes, bikes.values(), docks.values()])
    corrected = [("bikes", "root_cause", typed, "certificate expired")]

    (tmp_path / "leak.csv").write_text(
        (tmp_path / "sheet.csv").read_text().replace("?", " expired")
    )
    assert "row 2: the input holds its root_cause" in run(tmp_path / "leak.csv").err
    assert run(tmp_path / "sheet.csv").code == 0
    assert sql(ITEMS) == corrected
    (folder / "bikes.md").write_text(f"{REPORT} We also cleared the queue.")
    assert run(folder).code == 0
    assert sql(ITEMS) == corrected
    assert sql("SELECT report LIKE '%the queue.' FROM incidents WHERE incident_id = 'bikes'") == [
        (True,)
    ]
    again, _ = sheet_rows(run(folder, "--dry-run", "--format", "csv"))
    assert (again["input"], again["mitigation"]) == (f"'{typed}", "")
    assert "(0 new or changed)" in run(tmp_path / "sheet.csv").err


def save_sheet(path, row):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([row, row.values()])
    return path


def test_a_sheets_findings_are_stored_as_people_type_them(home, folder, run, sql, tmp_path):
    bikes, _ = sheet_rows(run(folder, "--dry-run", "--format", "csv"))
    typed = "1. Change: A job was turned off.\r\n\n- LOGS : Handshakes failed: code 526."
    assert run(save_sheet(tmp_path / "sheet.csv", bikes | {"findings": typed})).code == 0
    assert sql("SELECT position, topic, text FROM findings ORDER BY 1") == [
        (1, "changes", "A job was turned off."),
        (2, "logs", "Handshakes failed: code 526."),
    ]
    again, _ = sheet_rows(run(folder, "--dry-run", "--format", "csv"))
    assert again["findings"] == "changes: A job was turned off.\nlogs: Handshakes failed: code 526."


def test_a_finding_with_no_topic_is_refused_by_its_row(home, folder, run, tmp_path):
    bikes, _ = sheet_rows(run(folder, "--dry-run", "--format", "csv"))
    refused = run(save_sheet(tmp_path / "sheet.csv", bikes | {"findings": "It rained."}))
    assert refused.code == 2
    assert 'row 2: the finding "It rained." names no topic' in refused.err


def test_a_total_under_the_sheet_is_no_incident(home, folder, run, sql, tmp_path):
    bikes, _ = sheet_rows(run(folder, "--dry-run", "--format", "csv"))
    sheet = save_sheet(tmp_path / "sheet.csv", bikes)
    sheet.write_text(f"{sheet.read_text()}Total,,,,,,2,,\n")
    run(sheet)
    assert sql("SELECT incident_id FROM incidents") == [("bikes",)]


@pytest.mark.parametrize("blank", ["N/A", "TBD", "-"])
def test_a_placeholder_in_a_sheet_is_no_reference(tmp_path, blank):
    path = tmp_path / "sheet.csv"
    path.write_text(f"incident_id,input,root_cause,mitigation\n1,Bikes lock.,A fuse.,{blank}")
    [row] = postmortems_in(path, PartNames(), is_named=True)
    assert (row.case.root_cause.text, row.case.mitigation.text) == ("A fuse.", "")
