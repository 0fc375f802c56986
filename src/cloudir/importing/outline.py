"""Arrange a document's lines under its headings. A heading means what its place says."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from cloudir.importing.dates import opens_with_time
from cloudir.importing.part_names import LESSONS, TIMELINE, PartNames
from cloudir.sources.html_text import Line

# The levels of a heading that is only a bold or short line, and of one that opens a list's item.
UNMARKED, _IN_LIST = 7, 8
_NAMED_LINE = re.compile(r"([^:]{1,40}?) ?:(?!//) *(.*)")
_BARE_HEADING = re.compile(r"(?:\d\.? )?[A-Z][\w'’/&-]*(?: [\w'’/&-]+){0,4}[:?]?")
_AFTER_THE_REPORT = re.compile(r"(?i)(?:\d+ |review\S* )?(?:comments|attachments)(?: \(\d+\))?")
_FACTS_IN_HEADINGS = ("date", "end", "severity")
_SHORTEST_WRAPPED_LINE = 45
_LONGEST_BOLD_HEADING = 120


@dataclass
class Section:
    """`name` is a usual name of a part, or the heading. The text above all headings has none."""

    name: str
    heading: str
    lines: list[str] = field(default_factory=list)


@dataclass
class Node:
    heading: str
    level: int
    lines: list[Line] = field(default_factory=list)
    children: list["Node"] = field(default_factory=list)
    is_field: bool = False  # all of it stands on the heading's line


def outline_of(lines: list[Line], names: PartNames) -> Node:
    lines = [each for each in lines if each.kind != "fact" or names.of(each.text) in names.known]
    lines = list(_with_forms_opened(lines, names))
    few_headings = len({line.text for line in lines if line.kind == "heading"}) < 2
    has_bold_fields = any(
        line.kind == "item" and line.level == 1 and names.is_prose(names.of_heading(line.bold))
        for line in lines
    )
    path = [Node("", 0)]
    for line in lines:
        heading, rest = _as_heading(line, path, names, few_headings, has_bold_fields)
        if heading is None:
            _add(path[-1], line)
            path[-1].is_field = False
            continue
        if line.kind == "fact":
            path[0].children.append(replace(heading, lines=[Line("text", rest)]))
            continue
        while path[-1].level >= heading.level:
            path.pop()
        path[-1].children.append(heading)
        if rest:
            heading.lines, heading.is_field = [Line("text", rest)], True
        if not rest or not names.is_fact(names.of_heading(heading.heading)):
            path.append(heading)
    return path[0]


def _with_forms_opened(lines: list[Line], names: PartNames) -> Iterator[Line]:
    """A table whose rows, or whose one row's columns, name parts is a form: "Date: 4 March"."""
    for is_table, group in groupby(lines, lambda line: line.kind == "row"):
        rows = list(group)
        if not is_table:
            yield from rows
            continue
        pairs = [row.cells for row in rows]
        if len(rows) == 2 and rows[0].level and names.known.issuperset(map(names.of, pairs[0][:2])):
            pairs = [list(pair) for pair in zip(*pairs, strict=False)]
        is_form = any(len(each) == 2 and names.of(each[0]) in names.known for each in pairs)
        if is_form and not any(opens_with_time(row.text) for row in rows[1:-1]):
            yield from (Line("text", ": ".join(each), bold=each[0]) for each in pairs)
        else:
            yield from (row for row in rows if not row.level)


def _as_heading(
    line: Line, path: list[Node], names: PartNames, few_headings: bool, has_bold_fields: bool
) -> tuple[Node | None, str]:
    """The heading that the line is or opens with, and the rest of the line."""
    if line.kind == "heading":
        named = _NAMED_LINE.fullmatch(line.text)
        if named and line.level > 1 and names.part(names.of(named[1])) in _FACTS_IN_HEADINGS:
            return Node(named[1], line.level), named[2]
        return Node(line.text.strip("#*: "), line.level), ""
    if line.kind == "fact":
        return Node(line.cells[0], _IN_LIST), line.cells[1]
    level = _IN_LIST if line.kind == "item" else UNMARKED
    around = [names.of_heading(node.heading) for node in path if node.level < level]
    is_entry = line.kind == "row" or line.level > 1 or opens_with_time(line.text)
    if is_entry or (TIMELINE in around and (line.kind == "item" or not few_headings)):
        return None, ""
    named = _NAMED_LINE.fullmatch(line.text)
    label, rest = (named[1], named[2]) if named else (line.text, "")
    is_bold = line.bold.rstrip(": ") == label and not label.endswith(".")
    # A short line right under a fact's name is its value.
    is_value = names.is_fact(names.of_heading(path[-1].heading)) and not path[-1].lines
    if names.is_heading(names.of_heading(label)):
        is_heading = bool(named or is_bold or (line.kind == "text" and _is_bare(label)))
    elif line.kind == "item":
        is_heading = is_bold and has_bold_fields and few_headings
    elif rest and line.follows_break and path[-1].is_field and _is_bare(label):
        is_heading = True  # the next of a list of fields, such as "Owner: Payments"
    elif is_bold:
        is_heading = len(label) <= _LONGEST_BOLD_HEADING and (few_headings or not rest)
    else:
        is_heading = few_headings and _is_bare(line.text) and not (is_value or line.follows_break)
    return (Node(label, level) if is_heading else None), rest


def _is_bare(text: str) -> bool:
    return bool(_BARE_HEADING.fullmatch(text))


def _add(node: Node, line: Line) -> None:
    """Add the line, or join it to the last one if that was only wrapped."""
    last = node.lines[-1] if node.lines else None
    if last and line.kind == "text" and line.follows_break and not opens_with_time(line.text):
        is_full = len(last.text) >= _SHORTEST_WRAPPED_LINE or line.text[0].islower()
        if is_full and last.text[-1] not in ".!?:":
            last.text += f" {line.text}"
            return
    node.lines.append(line)


def sections_of(root: Node, names: PartNames) -> list[Section]:
    """The outline as a flat list. Timelines and lessons are gathered, and hold no part."""
    sections: list[Section] = []
    gathered = {
        TIMELINE: Section(TIMELINE, "Timeline"),
        LESSONS: Section(LESSONS, "Lessons learned"),
    }
    tables = Section("appendix", "Appendix")

    def visit(node: Node, name: str, section: Section) -> None:
        time = ""
        if section.name == TIMELINE and opens_with_time(node.heading):
            time = f"{node.heading} - "
            section.lines += [] if node.lines else [node.heading]
        elif node.heading and node.heading != section.heading and name not in (TIMELINE, "lessons"):
            section.lines.append(f"{node.heading}:")
        for line in node.lines:
            is_timed = opens_with_time(line.text) and not names.is_prose(section.name)
            if section.name == TIMELINE or (is_timed and section.name not in names.known):
                gathered[TIMELINE].lines.append(f"- {time}{_entry(line)}")
                time = ""
            elif line.kind == "row":
                table = gathered[TIMELINE] if opens_with_time(line.text) else tables
                table.lines.append(f"- {_entry(line)}")
            else:
                section.lines.append(f"- {line.text}" if line.kind == "item" else line.text)
        siblings = [names.of_heading(child.heading) for child in node.children]
        for child, own in zip(node.children, siblings, strict=True):
            if len(sections) > 1 and _AFTER_THE_REPORT.fullmatch(child.heading):
                continue
            if own == "what_went_wrong" and LESSONS in siblings:
                own = LESSONS  # beside "What went well", it is about the response
            elif opens_with_time(child.heading) and own not in names.known:
                own = TIMELINE
            if _stays_inside(own, child, section, names):
                visit(child, own, section)
            elif own in gathered:
                visit(child, own, gathered[own])
            else:
                sections.append(Section(own, child.heading))
                visit(child, own, sections[-1])

    sections.append(Section("", ""))
    visit(root, "", sections[0])
    return [each for each in (*sections, *gathered.values(), tables) if each.lines]


def _entry(line: Line) -> str:
    return " - ".join(filter(None, line.cells)) or line.text


def _stays_inside(name: str, node: Node, section: Section, names: PartNames) -> bool:
    """Whether a subheading only divides its section, instead of starting another."""
    if name.startswith("root_cause") and node.level < UNMARKED and section.name != name:
        return names.part(section.name) == "root_cause"
    if section.name in (TIMELINE, LESSONS) or names.part(section.name) == "prevention":
        return name not in (TIMELINE, LESSONS) and (
            names.part(name) != "prevention" or section.name not in (TIMELINE, LESSONS)
        )
    if names.is_answer(section.name):
        is_other = name in (TIMELINE, LESSONS) or names.part(name) in ("prevention", "mitigation")
        return names.part(name) == names.part(section.name) or not is_other
    return names.is_prose(section.name) and not names.is_heading(name)
