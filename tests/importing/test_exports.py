"""Postmortems as wikis, trackers and browsers export them. All must give the same report."""

import json
import zipfile
import zlib
from datetime import UTC, datetime
from email.message import EmailMessage

import pytest
from matplotlib.figure import Figure

from cloudir.errors import BadInputError
from cloudir.importing import formats, pdf
from cloudir.importing.dates import read_date
from cloudir.importing.part_names import PartNames
from cloudir.importing.reading import read_reports

TITLE, DAY = "Ferries could not be booked", "2026-03-04"
SEEN = "On 4 March 2026 travellers could not book a crossing for two hours."
CAUSE = "A cleanup job had deleted the table of fares."
REPORT = f"{TITLE}\n\n[{DAY} 00:00 UTC] postmortem\n## Summary\n{SEEN}\n## Root cause\n{CAUSE}"
HTML = f"<h1>{TITLE}</h1><h2>Summary</h2><p>{SEEN}</p><h2>Root cause</h2>"
MARKDOWN = f"# {TITLE}\n\n## Summary\n\n{SEEN}\n\n## Root cause\n\n"
RST = f"{TITLE}\n{'=' * 40}\n\nSummary\n-------\n\n{SEEN}\n\nRoot cause\n----------\n\n"


def web_archive(html):
    message = EmailMessage()
    message.add_related(html, subtype="html", cte="quoted-printable")
    return message.as_string()


def rich(kind, text):
    return {"type": kind, "attrs": {"level": 2}, "content": [{"type": "text", "text": text}]}


RICH_TEXT = [
    rich("heading", "Summary"),
    rich("paragraph", SEEN),
    rich("heading", "Root cause"),
    {"type": "panel", "content": [rich("paragraph", CAUSE), rich("codeBlock", "DROP TABLE")]},
]
DOCUMENTS = {
    "byline.html": HTML.replace(
        "</h1>", "</h1><div>Created by Ops, last edited on May 2, 2026</div>"
    )
    + f"<p>{CAUSE}</p><h2>Comments:</h2><p>Was it not the network?</p>",
    "byline.md": MARKDOWN.replace("\n", "\nCreated: May 2, 2026\nLast updated 3 May 2026\n", 1)
    + CAUSE,
    "chrome.html": f"<header>Wiki, 2 May 2026</header><main>{HTML}<p>{CAUSE}</p></main>",
    "comments.txt": f"{MARKDOWN}{CAUSE[:-1]}[a].\n\n[a]Was it?\nI blame the network.\n[b]So do I.",
    "struck.html": "<style>.c3{text-decoration:line-through}</style>"
    f'{HTML}<p><span class="c3">The network failed. </span>{CAUSE}</p>',
    "question.md": f"{MARKDOWN}*Describe what led to the outage*\n\n{CAUSE}",
    "callout.html": f"{HTML}<figure><div>💡</div><div>{CAUSE}</div></figure>",
    "box.html": f"{HTML}<table><tr><td>{CAUSE}</td></tr></table>",
    "aside.md": f"{MARKDOWN}<aside>\n💡 {CAUSE.replace('job', '**job**')}\n\n</aside>",
    "alert.md": f"{MARKDOWN}> [!NOTE]\n> {CAUSE}".replace("## ", "## :mag: "),
    "indented.md": f"{MARKDOWN}!!! warning\n\n    {CAUSE}\n",
    "fenced.md": f"{MARKDOWN}```{{note}}\n{CAUSE}\n```",
    "colons.md": f"{MARKDOWN}:::tip\n{CAUSE}\n:::",
    "image.md": f"{MARKDOWN}{CAUSE}\n\n![][a]\n\n[a]: <data:image/png;base64,{'A' * 1_100_000}>",
    "pasted.md": f"\x1b[1m{MARKDOWN}{CAUSE}\0".replace(" ", "\xa0"),
    "total.csv": 'id,title,date,priority,summary,cause\n1,"Ferries could\nnot be booked",'
    f"{DAY},2,{SEEN},{CAUSE}\nTotal,,,2,,",
    "note.rst": f"{RST}.. note:: {CAUSE}",
    "unknown.rst": f"{RST}.. dropdown::\n   :open:\n\n   {CAUSE}",
    "long.rst": f"{RST}{CAUSE}\n\n::\n\n    {'fares ' * 2000}",
    "box.wiki": f"= {TITLE} =\n== Summary ==\n{SEEN}\n== Root cause ==\n{{{{Note|{CAUSE}}}}}",
    "archive.doc": web_archive(f"{HTML}<p>{CAUSE}</p>"),
    "page.doc": f"<html>{HTML}<p>{CAUSE}</p>",
    "tags.csv": f"title,date,summary,cause\n{TITLE},{DAY},<p>{SEEN}</p>,"
    + CAUSE.replace(" job", "&nbsp;<u>job</u>"),
}
TRACKERS = {
    "jira": {
        "warnings": [{"text": "A field is hidden"}],
        "issues": [
            {
                "id": "1",
                "key": "OPS-1",
                "fields": {
                    "status": {"name": "Done", "description": "Work is over."},
                    "resolution": {"name": "Fixed"},
                    "summary": TITLE,
                    "created": DAY,
                    "description": {"type": "doc", "content": RICH_TEXT},
                },
            }
        ],
    },
    "old jira": {
        "id": "1",
        "fields": {"summary": TITLE, "created": DAY}
        | {"description": f"h2. Summary\n{SEEN}\n{{panel:title=Root cause}}{CAUSE}{{panel}}"},
    },
    "servicenow": {
        "result": [
            {"short_description": TITLE, "description": SEEN, "u_root_cause": CAUSE}
            | {"opened_at": {"display_value": "03/04/2026", "value": DAY}}
        ]
    },
    "linear": {
        "data": {
            "issues": {
                "nodes": [
                    {"title": TITLE, "createdAt": DAY}
                    | {"description": MARKDOWN.partition("\n")[2] + CAUSE}
                ]
            }
        }
    },
    "confluence": {
        "title": TITLE,
        "date": DAY,
        "body": {
            "storage": {
                "value": f"{HTML.partition('</h1>')[2]}<ac:rich-text-body><p>{CAUSE}</p>"
                f'<img src="data:image/png;base64,{"A" * 1_100_000}"></ac:rich-text-body>'
            }
        },
    },
    "azure devops": {
        "value": [
            {
                "id": 1,
                "fields": {"System.Title": TITLE, "System.CreatedDate": DAY}
                | {"System.Description": f"<div>{SEEN}</div>", "Custom.RootCause": CAUSE},
            }
        ]
    },
    "notion": {
        "results": [
            {
                "properties": {"Date": {"type": "date", "date": {"start": DAY}}}
                | {
                    name: {"type": "rich_text", "rich_text": [{"plain_text": text}]}
                    for name, text in {"Name": TITLE, "Summary": SEEN, "Cause": CAUSE}.items()
                }
            }
        ]
    },
}
EXPORTS = DOCUMENTS | {f"{name}.json": json.dumps(each) for name, each in TRACKERS.items()}


def reports(*paths, maps=()):
    return [each.incident.report for each in read_reports(paths, PartNames(maps), None, {}).reports]


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_the_report_and_nothing_else(tmp_path, name):
    (tmp_path / name).write_text(EXPORTS[name])
    assert reports(tmp_path / name) == [REPORT]


def test_a_path_reaches_a_nested_field(tmp_path):
    record = {"title": TITLE, "date": DAY, "summary": SEEN, "review": {"whys": [{"said": CAUSE}]}}
    (tmp_path / "a.json").write_text(json.dumps([record]))
    assert reports(tmp_path / "a.json", maps=["root_cause=review.whys[0].said"]) == [REPORT]


@pytest.mark.parametrize(
    "written",
    [
        "04/Mär/26 12:30 PM",
        "4 de marzo de 2026 12:30 p. m.",
        "mercredi 4 mars 2026 à 14:30 UTC+2",
        "4 марта 2026 г. 12:30",
        "2026年3月4日 12:30",
        "March 4, 2026 1:30 PM (GMT+1) → 3:00 PM",
    ],
)
def test_a_date_is_read_in_other_languages(written):
    assert read_date(written, "", None) == datetime(2026, 3, 4, 12, 30, tzinfo=UTC)


@pytest.mark.parametrize("written", ["gestern", "März 2026", "03/04/2026 12:30 Uhr", "31 févr. 26"])
def test_no_language_has_its_dates_guessed(written):
    with pytest.raises(BadInputError):
        read_date(written, "", None)


def test_a_table_beside_its_pages_only_adds_what_they_lack(tmp_path):
    name = f"Outages {'a1' * 16}"
    (tmp_path / f"{name}.csv").write_text(f"Name,Date,Summary\nGates,{DAY},Gates were shut.")
    (tmp_path / f"{name}_all.csv").write_text(
        f"Name,Date,Summary,Cause\n{TITLE},{DAY},Short.,{CAUSE}\nGates,{DAY},Gates were shut.,Ice."
    )
    (tmp_path / "page.md").write_text(f"# {TITLE}\n\nSummary: {SEEN}\nOwner: Harbour team")
    gates, page = reports(tmp_path)
    assert gates.endswith("Ice.")
    assert page == REPORT.replace("## Root", "## Owner\nHarbour team\n## Root")


def test_a_templates_text_is_left_out_as_the_folder_grows_and_of_a_file_alone(tmp_path):
    def write(name, title, cause):
        seen = SEEN if title == TITLE else f"Nobody reached the {title} all day."
        (tmp_path / name).write_text(
            f"# {title}\nSeverity: as bad as it gets\n## Summary\n{seen}\n## Root cause\n"
            f"Keep it free of blame. {cause}\n## Fix\nOne line is enough here.\n\nTBD"
        )
        return tmp_path / name

    first = write("a.md", TITLE, CAUSE)
    write("copy of a.md", TITLE, CAUSE)
    write("b.md", "pier", "A storm closed it.")
    assert "free of blame" in reports(first)[0]
    write("c.md", "dock", "A crane fell.")
    before = reports(tmp_path)
    assert [before[0]] == reports(first) == [REPORT]
    write("d.md", "quay", "A ship hit it.")
    assert reports(tmp_path)[:4] == before


def word_file(path, body):
    with zipfile.ZipFile(path, "w") as document:
        document.writestr(
            "word/document.xml",
            '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
            'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" xmlns:x="x">'
            f"<w:body>{body}</w:body></w:document>",
        )
    return path


@pytest.mark.parametrize(
    "shape",
    [
        "<w:drawing><x:shape>{0}</x:shape></w:drawing>",
        "<mc:AlternateContent><mc:Choice><w:drawing><x:shape>{0}</x:shape></w:drawing></mc:Choice>"
        "<mc:Fallback><w:pict>{0}</w:pict></mc:Fallback></mc:AlternateContent>",
    ],
)
def test_a_text_box_is_read_once(tmp_path, shape):
    *above, cause = (
        f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"
        for text in (TITLE, "Summary", SEEN, "Root cause", CAUSE)
    )
    box = shape.format(f"<w:txbxContent>{cause}</w:txbxContent>")
    file = word_file(tmp_path / "a.docx", f"{''.join(above)}<w:p><w:r>{box}</w:r></w:p>")
    assert reports(file) == [REPORT]


def test_a_browsers_header_and_footer_are_left_out(tmp_path):
    page = Figure()
    lines = [(20, TITLE), (14, "Summary"), (10, SEEN), (14, "Root cause"), (10, CAUSE)]
    page.text(0.02, 0.97, "5/2/26, 8:15 PM", size=8)
    page.text(0.6, 0.97, "Harbour wiki", size=8)
    for number, (size, text) in enumerate(lines):
        page.text(0.1, 0.8 - number / 10, text, size=size)
    page.text(0.02, 0.02, "https://wiki.example/ferries", size=8)
    page.savefig(tmp_path / "a.pdf")
    assert reports(tmp_path / "a.pdf") == [REPORT]


def test_limits_are_checked_before_a_document_is_converted(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "_LONGEST_MARKUP", 1000)
    with pytest.raises(BadInputError, match="too long"):
        reports(word_file(tmp_path / "a.docx", "<never closed" * 100))
    monkeypatch.setattr(pdf, "_MOST_UNPACKED", 1000)
    packed = zlib.compress(b"0 0 m " * 200)
    (tmp_path / "a.pdf").write_bytes(
        b"%%PDF-1.4\n1 0 obj\n<</Type/Catalog>>\nendobj\n2 0 obj\n<</Length %d/Filter/FlateDecode>>"
        b"\nstream\n%s\nendstream\nendobj\ntrailer\n<</Root 1 0 R>>" % (len(packed), packed)
    )
    with pytest.raises(BadInputError, match="of text and drawings"):
        reports(tmp_path / "a.pdf")
