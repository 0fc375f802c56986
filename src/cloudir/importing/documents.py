"""Find the postmortems in one document: their titles, days and sections. A template has none."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from cloudir.importing.dates import names_a_day
from cloudir.importing.outline import Node, Section, outline_of, sections_of
from cloudir.importing.part_names import BYLINE, LESSONS, TIMELINE, PartNames
from cloudir.importing.surroundings import PAGE_TITLE, report_lines
from cloudir.importing.tables import column_name
from cloudir.sources.html_text import Line

_LONGEST_TITLE = 200
_TEMPLATE_NAME = re.compile(
    r"(?:(?:incident|outage|post|mortem|postmortem|report|review|rca|pir|blameless|our|the|new|for"
    r"|pm|[a-z]{0,3}y{4}|mm|dd|n+|x+|0+|v?\d)s?_)*(?:template|example|sample|skeleton)s?"
    r"(?:_(?:incident|outage|post|mortem|postmortem|report|review|rca|for|v?\d)s?)*"
)
_ABOUT_THE_FOLDER = re.compile(
    r"readme|_?index|home|summary|contributing|changelog|licen[sc]e|code_of_conduct|security"
)
_GUIDE_TITLE = re.compile(r"(?i)\b(?:template|guide(?:line)?s?|how (?:to|we)|process|policy)\b")
_BLANK_TO_FILL = re.compile(
    r"\{\{[^{}]*\}\}|[\[<][A-Za-z]+(?: [\w/,]+)+[\]>]|(?i:lorem ipsum|\byyyy\b|\bhh:mm\b)"
)


@dataclass(frozen=True)
class Document:
    """`anchor` tells apart the incidents of a file that has several."""

    sections: list[Section]
    anchor: str = ""


def text_sections(html: str, names: PartNames) -> list[Section]:
    """Of a text whose title is known already, such as a table's cell."""
    return sections_of(outline_of(report_lines(html, names), names), names)


def documents_in(html: str, stem: str, names: PartNames) -> list[Document]:
    lines = report_lines(html, names)
    root = outline_of(lines, names)
    if len(several := list(_incidents(root, names))) > 1:
        found = [Document(_titled(each, each.heading, names), each.heading) for each in several]
        return [each for each in found if _is_report(each.sections, "", [], names)]
    page_title = next((line.cells[1] for line in lines if line.cells[:1] == [PAGE_TITLE]), "")
    sections = _titled(root, _take_title(root, names, page_title), names)
    return [Document(sections)] if _is_report(sections, stem, lines, names) else []


def _titled(node: Node, title: str, names: PartNames) -> list[Section]:
    sections = sections_of(Node("", 0, node.lines, node.children), names)
    is_named = "title" in names.parts(each.name for each in sections).values()
    return sections if is_named or not title else [Section("title", "Title", [title]), *sections]


def _take_title(root: Node, names: PartNames, page_title: str) -> str:
    """The top heading above all parts, or else the first line. It leaves the outline."""
    above = []
    for number, node in enumerate(root.children):
        name = names.of(node.heading) if node.level == 1 else names.of_heading(node.heading)
        if not names.is_heading(name) or (node.level == 1 and not names.is_prose(name)):
            above.append((node.level, number))
        elif not names.is_fact(name):
            break
    level, number = min(above, default=(0, 0))
    if level == 1 or (level and not (page_title or root.lines)):
        top = root.children[number]
        root.lines += top.lines
        root.children[number : number + 1] = top.children
        return top.heading
    has_title = any(names.part(names.of(each.heading)) == "title" for each in root.children)
    first = root.lines[0].text if root.lines and not (page_title or has_title) else ""
    if first and len(first) <= _LONGEST_TITLE and "://" not in first:
        return root.lines.pop(0).text
    return page_title


def _incidents(node: Node, names: PartNames) -> Iterator[Node]:
    """The incidents of a log: headings that each have parts or a day, with no part around them."""
    below = [names.of_heading(child.heading) for child in node.children]
    has_parts = any(names.is_prose(name) or name == TIMELINE for name in below)
    is_entry = names_a_day(node.heading) and len(re.findall(r"[^\W\d]{3,}", node.heading)) > 1
    if has_parts and not node.heading:
        return
    inner = [
        each
        for child, name in zip(node.children, below, strict=True)
        if not has_parts and (child.level == 1 or not names.is_heading(name))
        for each in _incidents(child, names)
    ]
    if has_parts or (is_entry and node.lines and not inner):
        yield node
    yield from inner


def _is_report(sections: list[Section], stem: str, lines: list[Line], names: PartNames) -> bool:
    """Not if it is a template, a list of links, or an undated page about the reports."""
    title = next((each.lines[0] for each in sections if names.part(each.name) == "title"), "")
    prose = [each for each in sections if not names.is_fact(each.name)]
    has_parts = any(names.is_prose(each.name) for each in prose)
    if not prose or _TEMPLATE_NAME.fullmatch(column_name(stem)):
        return False
    if not has_parts and 2 * sum(line.linked for line in lines) > sum(len(x.text) for x in lines):
        return False
    if not has_parts and _ABOUT_THE_FOLDER.fullmatch(column_name(stem)):
        return names_a_day(title)
    told = [line for each in sections if each.name not in (LESSONS, BYLINE) for line in each.lines]
    if any(map(names_a_day, [stem, *told])):
        return True
    blanks = sum(len(_BLANK_TO_FILL.findall(line)) for line in told)
    is_guide = _GUIDE_TITLE.search(f"{title} {stem}")
    return blanks < 2 and not (is_guide and (blanks or not has_parts))
