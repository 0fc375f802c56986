"""Split a postmortem in Markdown, HTML or plain text into its named sections."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from cloudir.importing.part_names import PartNames
from cloudir.sources.html_text import element_text, markdown_html, one_line, parse_html

_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)\n(.*?)\n\1\n", re.DOTALL)
_NAMED_LINE = re.compile(r"(?:- )?([^:]{1,40}): *(.*)")
_BARE_HEADING = re.compile(r"(?:\d\.? )?[A-Z][\w'/&-]*(?: [\w'/&-]+){0,3}[:?]?")
_SHORTEST_WRAPPED_LINE = 45
_UNMARKED = 7  # the level of a heading that is only bold, or only a line


@dataclass
class Section:
    """The text above the first heading has no name."""

    name: str
    heading: str
    level: int = _UNMARKED
    lines: list[str] = field(default_factory=list)


def markdown_sections(text: str, names: PartNames) -> list[Section]:
    """Plain text is read as Markdown too."""
    above = []
    if front := _FRONT_MATTER.match(text):
        for key, value in re.findall(r"(?m)^([\w -]+?) *[:=] *(.+)", front[2]):
            if names.of(key) in names.known:
                above.append(Section(names.of(key), key, lines=[one_line(value).strip("\"'")]))
        text = text[front.end() :]
    return above + _sections(markdown_html(text), names)


def html_sections(html: str, names: PartNames) -> list[Section]:
    return _sections(one_line(html), names)  # line breaks in HTML are not the text's


def _sections(html: str, names: PartNames) -> list[Section]:
    page = parse_html(html)
    for navigation in page.find_all(["nav", "footer"]):
        navigation.extract()
    rows = (row.find_all(recursive=False) for row in page.find_all("tr"))
    for name, value in (cells for cells in rows if len(cells) == 2):
        if names.of(one_line(name.get_text())) in names.known and value.name == "td":
            value.insert(0, ": ")  # a table of facts reads as "Date : 4 March"
    levels = {
        one_line(tag.get_text()).strip("#*: "): int(tag.name[1])
        for tag in page.find_all(["h1", "h2", "h3", "h4", "h5", "h6"])
    }
    sections = [Section("", "")]
    if page.title and (title := page.title.get_text()) and 1 not in levels.values():
        sections.insert(0, Section("title", "Title", lines=[one_line(title)]))
    for line in _with_headings(element_text(page).splitlines(), names, levels):
        _add_line(sections, line, names, levels)
    return [section for section in sections if section.heading or section.lines]


def _with_headings(lines: list[str], names: PartNames, levels: Mapping[str, int]) -> Iterator[str]:
    """Turn "Root cause: ..." into a heading, and short lines too if the document has few."""
    for above, line in zip(["", *lines], lines, strict=False):
        named = _NAMED_LINE.fullmatch(line)
        # A short line right under a name is that name's value.
        is_bare = _BARE_HEADING.fullmatch(line) and names.of(above) not in names.known
        if line.startswith("## "):
            yield line
        elif named and names.of(named[1].strip()) in names.known:
            yield from filter(None, (f"## {named[1].strip()}", named[2]))
        elif is_bare and (names.of(line) in names.known or len(levels) < 2):
            yield f"## {line.removesuffix(':')}"
        else:
            yield line


def _add_line(
    sections: list[Section], line: str, names: PartNames, levels: Mapping[str, int]
) -> None:
    """Start a section, or add the line to the last one, joining lines that were only wrapped."""
    current = sections[-1]
    if line.startswith("## "):
        heading = line[3:]
        level, name = levels.get(heading, _UNMARKED), names.of(heading)
        is_inside = current.name in names.known and 1 < current.level < level
        if not is_inside or (name in names.known and not names.is_answer(current.name)):
            sections.append(Section(name, heading, level))
            return
        line = f"{heading}:"
    last = current.lines[-1] if current.lines else ""
    if len(last) >= _SHORTEST_WRAPPED_LINE and last[-1] not in ".!?:" and not line.startswith("- "):
        current.lines[-1] += f" {line}"
    else:
        current.lines.append(line)
