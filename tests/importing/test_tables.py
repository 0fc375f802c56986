import csv
import io
import json
import zipfile
from datetime import date

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from cloudir.errors import BadInputError
from cloudir.importing import files
from cloudir.importing.tables import listed_texts, read_table

EXPECTED = {"id", "root_cause"}
ROWS = [
    {"id": "1", "root_cause": "The café’s router failed; twice, in fact."},
    {"id": "2", "root_cause": "Two\nlines"},
]
CSV = 'id,root_cause\n1,"The café’s router failed; twice, in fact."\n2,"Two\nlines"\n'
SEMICOLONS = CSV.replace(',"', ';"').replace("id,root_cause", "ID; Root Cause")
SAVED = {
    "clean.csv": CSV.encode(),
    "windows.csv": SEMICOLONS.replace("\n", "\r\n").encode("cp1252"),
    "unicode.txt": CSV.replace(',"', '\t"').replace(",root", "\troot").encode("utf-16"),
    "titled.csv": f"Outages, all teams, 2026\n\n{SEMICOLONS};\n\n".encode("utf-8-sig"),
    "hinted.CSV": f"sep=;\n{SEMICOLONS}ID;Root cause\n".encode(),
    "pasted.csv": CSV.replace("id,", "i\u200bd,").replace("e c", "e\xa0\x1b[1mc").encode(),
    "pasted.json": json.dumps(ROWS).replace('"1"', '"\\ufeff1"').replace("\\n", "\\r\\n").encode(),
    "list.json": json.dumps(ROWS, indent=2).replace("root_cause", "rootCause").encode(),
    "wrapped.json": json.dumps({"count": 2, "incidents": ROWS}).replace('"1"', "1").encode(),
    "lines.jsonl": "\r\n\r\n".join(map(json.dumps, ROWS)).encode(),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_reads_as_a_clean_one(tmp_path, name):
    (tmp_path / name).write_bytes(SAVED[name])
    assert read_table(tmp_path / name, EXPECTED) == ROWS


def test_utf_8_is_never_taken_for_another_encoding(tmp_path):
    rows = [{"id": "暗把璃膘" * 4, "root_cause": "The gateway’s certificate in Zürich expired."}]
    rows += ROWS * 2
    (tmp_path / "a.json").write_text(json.dumps(rows, ensure_ascii=False), encoding="utf-8")
    assert read_table(tmp_path / "a.json") == rows


def test_a_workbook_gives_the_sheet_with_the_table_and_its_row_numbers(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet("Notes").write_row("A1", ["Kept by", "the on-call team"])
        book.add_worksheet("Empty")
        sheet = book.add_worksheet("Log")
        sheet.write("B2", "Outages")
        sheet.write_row("B4", ["ID", "Root cause", "Date"])
        sheet.write_row("B6", [17, "A full disk"])
        sheet.write_datetime("D6", date(2026, 3, 4), book.add_format({"num_format": "d/m/yy"}))
    [row] = read_table(tmp_path / "book.xlsx", EXPECTED)
    assert row == {"id": "17", "root_cause": "A full disk", "date": "2026-03-04 00:00:00"}
    assert row.place.endswith("book.xlsx, sheet Log, row 6")


def test_an_opendocument_workbook_is_read(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = (f"<table:table-row>{cell.format(text)}</table:table-row>" for text in ("ID", "7"))
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="A">{"".join(rows)}</table:table>')
    assert read_table(tmp_path / "book.ods", EXPECTED) == [{"id": "7"}]


def test_a_cell_that_is_merged_down_is_in_each_of_its_rows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("B1:D1", "Root cause")
        for cells, value in {"B2:B3": "ID", "C2:C3": "Root cause", "C4:C6": "A fuse"}.items():
            sheet.merge_range(cells, value)
        sheet.write_column("D2", ["Length", "(minutes)"])
        sheet.write("B4", 1)
        sheet.merge_range("B5:B6", "")
        sheet.write_formula("B5", "=B4+1", None, 2)
    rows = read_table(tmp_path / "book.xlsx", EXPECTED)
    assert [(row["id"], row["root_cause"]) for row in rows] == [("1", "A fuse"), ("2", "A fuse")]


def test_every_sheet_with_the_same_parts_is_read_and_any_other_table_named(tmp_path, caplog):
    sheets = {"2025": ["Root cause"], "2026": ["Root cause", "Owner"], "Actions": ["Owner"]}
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        for name, more in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.write_row("A1", ["ID", "Title", *more])
            sheet.write_row("A2", [name, "Down"])
    rows = read_table(tmp_path / "book.xlsx", {*EXPECTED, "title"})
    assert [row["id"] for row in rows] == ["2025", "2026"]
    assert "sheet Actions: it has no column root_cause" in caplog.text


def test_a_workbooks_error_is_not_taken_for_an_empty_cell(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["Cost", "Root cause"])
        sheet.write_formula("A2", "=1/0", None, "#DIV/0!")
        sheet.write_formula("B2", "=-Fuse", None, "#NAME?")
    with pytest.raises(BadInputError, match="row 2: root_cause holds a spreadsheet's error"):
        read_table(tmp_path / "book.xlsx", EXPECTED)


@pytest.mark.parametrize(
    ("name", "content", "told"),
    [
        ("a.csv", b"", "holds no rows"),
        ("a.csv", b"id,root_cause\n", "holds no rows"),
        ("a.csv", b"id,root_cause\n1,a,b\n", "row 2: there are more cells"),
        ("a.csv", b'id,root_cause\n1,"open\n2,b\n', "never closed"),
        ("a.csv", b"id,root_cause\n1,#NAME?\n", "row 2: root_cause holds a spreadsheet's error"),
        ("a.csv", b"id,ID\n1,2\n", "2 columns named id"),
        ("a.csv", bytes(range(256)) * 4, "Save it as UTF-8"),
        ("a.xlsx", b"id,root_cause\n", "not a workbook"),
        ("a.jsonl", b'{"id": 1}\n{"id": }\n', "line 2"),
        ("a.json", b"[1]", "record 1 is not an object"),
        ("a.json", b"[" * 5000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_by_name_and_cause(tmp_path, name, content, told):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(BadInputError, match=f"{name}.*{told}"):
        read_table(tmp_path / name, EXPECTED)


def test_a_missing_or_oversized_file_is_refused(tmp_path, monkeypatch):
    with pytest.raises(BadInputError, match="No such file"):
        read_table(tmp_path / "a.csv")
    monkeypatch.setattr(files, "LARGEST_FILE", 10)
    (tmp_path / "a.csv").write_text(CSV)
    with pytest.raises(BadInputError, match="Split it"):
        read_table(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", f"[{'{},' * 200_000}{{}}]"),
        ("a.json", f"[[{'1,' * 5_000_001}1]]"),
        ("a.jsonl", "{}\n" * 200_001),
        ("a.csv", "id,root_cause\n" + "1,a\n" * 200_001),
        ("a.csv", "id,root_cause" + ",a" * 5000 + "\n1" * 2000),
    ],
    ids=["objects", "values", "lines", "rows", "extent"],
)
def test_the_limits_on_rows_and_cells_hold_for_every_format(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(BadInputError, match="more than 200,000 rows or 5,000,000 cells"):
        read_table(tmp_path / name, EXPECTED)


@pytest.mark.parametrize("stray", ["XFD1048576", "ALL6000"])
def test_a_stray_cell_far_from_the_table_is_named(tmp_path, stray):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["ID", "Root cause"])
        sheet.write(stray, "x")
    with pytest.raises(BadInputError, match=r"book.xlsx spans more than .* stray cell"):
        read_table(tmp_path / "book.xlsx", EXPECTED)


@pytest.mark.parametrize(
    "cell",
    ["[" + "-" * 7000 + "] Full.", '["a", ' + "[" * 2000 + "]" * 2001],
    ids=["dashes", "lists"],
)
def test_a_cell_that_only_opens_like_a_list_is_text(cell):
    assert listed_texts(cell) == [cell]


@given(st.lists(st.text('ab ,;|"\né', max_size=20), min_size=1), st.sampled_from(",;\t|"))
def test_whatever_a_spreadsheet_writes_comes_back(tmp_path_factory, causes, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("id", "root cause"), *enumerate(causes)])
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(text.getvalue())
    assert [row["root_cause"] for row in read_table(path, EXPECTED)] == [c.strip() for c in causes]
