"""Cut a postmortem in Markdown, HTML or plain text into its named sections."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from cloudir.importing.names import Names
from cloudir.sources.markup import parse_html
from cloudir.sources.text import element_text, markdown_html, one_line

_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)\n(.*?)\n\1\n", re.DOTALL)
_NAMED_LINE = re.compile(r"(?:- )?([^:]{1,40}): *(.*)")
_BARE_HEADING = re.compile(r"(?:\d\.? )?[A-Z][\w'/&-]*(?: [\w'/&-]+){0,3}[:?]?")
_WRAPPED_AT_LEAST = 45
_UNMARKED = 7  # the level of a heading that is only bold, or only a line


@dataclass
class Section:
    """The text above the first heading has no name."""

    name: str
    heading: str
    level: int = _UNMARKED
    lines: list[str] = field(default_factory=list)


def markdown_sections(text: str, names: Names) -> list[Section]:
    """Plain text is read as Markdown too, which it nearly is."""
    above = []
    if front := _FRONT_MATTER.match(text):
        for key, value in re.findall(r"(?m)^([\w -]+?) *[:=] *(.+)", front[2]):
            if names.of(key) in names.known:
                above.append(Section(names.of(key), key, lines=[one_line(value).strip("\"'")]))
        text = text[front.end() :]
    return above + _sections(markdown_html(text), names)


def html_sections(html: str, names: Names) -> list[Section]:
    return _sections(one_line(html), names)  # line breaks in the markup only wrap it


def _sections(html: str, names: Names) -> list[Section]:
    page = parse_html(html)
    for furniture in page.xpath("//nav | //footer"):
        furniture.drop_tree()
    for name, value in (row for row in page.iter("tr") if len(row) == 2):
        if names.of(one_line(name.text_content())) in names.known and value.tag == "td":
            value.text = f": {value.text or ''}"  # a table of facts reads as "Date : 4 March"
    levels = {
        one_line(tag.text_content()).strip("#*: "): int(tag.tag[1])
        for tag in page.iter("h1", "h2", "h3", "h4", "h5", "h6")
    }
    sections = [Section("", "")]
    if (title := page.findtext(".//title")) and 1 not in levels.values():
        sections.insert(0, Section("title", "Title", lines=[one_line(title)]))
    for line in _marked(element_text(page).splitlines(), names, levels):
        _add(sections, line, names, levels)
    return [section for section in sections if section.heading or section.lines]


def _marked(lines: list[str], names: Names, levels: Mapping[str, int]) -> Iterator[str]:
    """Make headings of "Root cause: ..." and, where the markup has few, of short bare lines."""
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


def _add(sections: list[Section], line: str, names: Names, levels: Mapping[str, int]) -> None:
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
    if len(last) >= _WRAPPED_AT_LEAST and last[-1] not in ".!?:" and not line.startswith("- "):
        current.lines[-1] += f" {line}"
    else:
        current.lines.append(line)
