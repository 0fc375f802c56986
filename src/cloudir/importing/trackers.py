"""What trackers put into a table: nested fields, rich text, HTML and Jira's markup."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from html import escape
from typing import Any

from cloudir.importing.formats import markdown_html, with_typed_brackets
from cloudir.importing.part_names import PartNames
from cloudir.importing.tables import Row, column_name, listed_texts
from cloudir.sources.html_text import lines_of, one_line, parse_html

# An object of such a name holds the record's own fields, and not those of its owner or project.
_ENVELOPES = ("fields", "custom_fields", "attributes", "properties", "node")
_PREFIX = re.compile(
    rf"^(?:(?:{'|'.join(_ENVELOPES)})_)*(?:(?:system|custom|sys|u)_(?!id$|field_))?"
)
# Where an object keeps what it shows. The first that is filled wins.
_SHOWN = ("value", "display_value", "name", "text", "description", "content", "storage", "start")
_JIRA_NAMES = {
    "summary": "title",
    "resolution": "status",
    "description": "report",
    "id": "issue_id",
}
_JIRA_COLUMNS = ("issue_key", "issue_type", "fields_issuetype", "fields_summary")
_JIRA_MARKUP = re.compile(r"(?m)^h[1-6]\. |\{(?:code|noformat|panel|color|quote)[:}]")
_HTML = re.compile(
    r"(?i)</(?:p|div|li|[abiu]|em|strong|span|font|h\d|td)>|<(?:br|p) ?/?>|&#?\w{2,6};"
)
_HEADING = re.compile(r"(?m)^(?:#{1,6} |h[1-6]\. |\*\*)|<(?:h[1-6]|b|strong)\b")
# The tags that stand for the nodes and marks of a rich text, as Jira's and ProseMirror's are.
_TAGS = {
    "paragraph": "p", "list_item": "li", "task_item": "li", "code_block": "pre", "hard_break": "br",
    "table": "table", "table_row": "tr", "table_cell": "td", "table_header": "th",
    "strong": "b", "bold": "b", "em": "em", "strike": "del", "placeholder": "del", "caption": "del",
}  # fmt: skip


def flattened(row: Row, names: PartNames) -> Row:
    """A nested field is a column named by its path: `fields.summary` is `fields_summary`."""

    def cells(path: str, key: str, value: Any) -> Iterator[tuple[str, str]]:
        is_wanted = key in _ENVELOPES or any(
            x.startswith(f"{path}_") for x in names.mapped.values()
        )
        if is_wanted and isinstance(value, dict | list):
            for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
                yield from cells(f"{path}_{column_name(str(name))}", column_name(str(name)), inner)
        else:
            yield path, _text(value).encode(errors="replace").decode().strip()

    found: list[tuple[str, str]] = []
    for column, cell in row.items():
        nested = [(column, cell)]
        with suppress(ValueError, TypeError, AttributeError, RecursionError):
            if re.match(r'(?:\[\s*)?\{\s*["}]|\[\]$', cell):
                nested = list(cells(column, column, json.loads(cell)))
        found += nested
    return Row(row.place, found)


def column_names(columns: list[str], names: PartNames) -> tuple[dict[str, str], bool]:
    """The name that each column goes by, and whether they are Jira's."""
    mapped, is_jira = names.mapped.values(), any(column in _JIRA_COLUMNS for column in columns)
    named = {}
    for column in columns:
        name = names.of(column)
        if name not in names.known and names.of(bare := _PREFIX.sub("", column)) in names.known:
            name = names.of(bare)
        named[column] = _JIRA_NAMES.get(name, name) if is_jira and name not in mapped else name
    return named, is_jira


def has_headings(cell: str) -> bool:
    return bool(_HEADING.search(cell))


def cell_html(cell: str, is_jira: bool) -> str:
    """Of a cell that is a document."""
    text = "\n".join(listed_texts(cell))
    if text.startswith(("<", "[code]")) and _HTML.search(text) and not re.search(r"\n#+ ", text):
        return _typed_html(text)
    return markdown_html(_jira_markdown(text) if is_jira or _JIRA_MARKUP.search(text) else text)


def cell_lines(cell: str) -> list[str]:
    """Of a cell that is one part. Plain text stays as it is typed."""
    text = "\n".join(listed_texts(cell))
    if _JIRA_MARKUP.search(text):
        text = re.sub(r"(?s)<pre>.*?</pre>", "", markdown_html(_jira_markdown(text)))
    elif not _HTML.search(text):
        return list(filter(None, map(one_line, text.splitlines())))
    return [line.text for line in lines_of(parse_html(_typed_html(text)))]


def _typed_html(text: str) -> str:
    return with_typed_brackets(re.sub(r"\[/?code\]", "", text))  # ServiceNow's mark around HTML


def _jira_markdown(text: str) -> str:
    for markup, markdown in (
        (r"\{(?:code|noformat)(?::[^{}]*)?\}", "\n```\n"),
        (r"^#+ ", "- "),
        (r"^h([1-6])\. ", lambda heading: f"{'#' * int(heading[1])} "),
        (r"(?<![\w*])\*(?=\w)([^*\n]{1,100})\*(?!\*)", r"**\1**"),
        (r"\{panel:[^{}]*?title=([^{}|]+)[^{}]*\}", r"\n**\1**\n\n"),
        (r"\[([^\[\]|]+)\|[^\[\]]+\]|\{\{([^{}]+)\}\}", r"\1\2"),
        (r"![^!\n]+\.\w{3,4}(?:\|[^!\n]*)?!|\{(?:color|panel|quote)[^{}]*\}|\[~[^\[\]]+\]", ""),
    ):
        text = re.sub(markup, markdown, text, flags=re.MULTILINE)
    return text


def _text(value: Any) -> str:
    """What a field shows, which may be an option, a list or a rich text."""
    match value:
        case {"type": "doc"}:
            return _rich_html(value)
        case {"plain_text": str(text)}:
            return text
        case {"type": str(kind)} if kind in value:
            return _text(value[kind])
        case dict():
            return _text(next(filter(None, map(value.get, _SHOWN)), None))
        case [{"plain_text": _}, *_]:
            return "".join(map(_text, value))
        case list():
            return "\n".join(map(_text, value))
    return "" if value is None else str(value)


def _rich_html(node: Any) -> str:
    if not isinstance(node, dict):
        return ""
    facts = node["attrs"] if isinstance(node.get("attrs"), dict) else {}
    html = escape(str(node.get("text") or facts.get("text") or ""))
    html += f"<p><b>{escape(str(facts['title']))}</b></p>" if facts.get("title") else ""
    html += "".join(map(_rich_html, node.get("content") or ()))
    for kind in (str(each.get("type")) for each in (node, *(node.get("marks") or ()))):
        tag = f"h{facts.get('level', 2)}" if kind == "heading" else _TAGS.get(column_name(kind))
        html = f"<{tag}>{html}</{tag}>" if tag else html
    return html.replace("</br>", "").replace("\n", "<br>")
