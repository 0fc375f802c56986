"""Flatten a document's parse tree into lines that still know what they were. Code is left out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from bs4 import Tag
from bs4.element import NavigableString

from cloudir.sources.html_text import one_line, parse_html

Kind = Literal["fact", "heading", "text", "item", "row"]

PAGE_TITLE = "page title"
_HIDDEN = {"script", "style", "pre", "nav", "footer", "svg", "iframe", "figure", "del", "s"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = {"p", "div", "section", "blockquote", "ul", "ol", "dd", "dt", "summary", "hr", "table"}
_BULLET = re.compile(r"(?:[-–*•●▪◦]|\d\d?[.)]) +(?:\[[ xX]\] +)?")


@dataclass
class Line:
    """`level` is a heading's, or how deep an item lies in lists. `cells` are a row's or a fact's.

    `bold` is the bold text that opens the line, and `follows_break` says that it is in the same
    paragraph as the line above.
    """

    kind: Kind
    text: str = ""
    level: int = 0
    bold: str = ""
    cells: list[str] = field(default_factory=list)
    follows_break: bool = False
    linked: int = 0


def lines_of(html: str) -> list[Line]:
    page = parse_html(html)
    lines = [Line("text")]
    # Each node, with its depth in lists and the tags around it. HTML may nest to any depth.
    stack: list[tuple[object, int, frozenset[str]]] = [(page, 0, frozenset())]
    while stack:
        node, depth, inside = stack.pop()
        if isinstance(node, Line):
            lines.append(node)
        elif type(node) is NavigableString:  # its subclasses are comments and the like
            _add_text(lines[-1], str(node), inside)
        elif isinstance(node, Tag) and not _is_hidden(node):
            if whole := _whole_line(node):
                lines += [whole, Line("text")]
                continue
            depth += node.name == "li"
            if node.name in ("li", "br"):
                is_break = node.name == "br"
                lines.append(
                    Line("text" if is_break else "item", "", depth, follows_break=is_break)
                )
            elif node.name in _BLOCKS or node.name in ("td", "th"):
                if lines[-1].kind != "item" or lines[-1].text.strip():
                    lines.append(Line("text", level=depth))
                stack.append((Line("text", level=depth), depth, inside))
            inside |= {node.name} & {"a", "b", "strong", "dt", "th"}
            stack += [(child, depth, inside) for child in reversed(node.contents)]
    return list(_tidied(lines))


def _is_hidden(tag: Tag) -> bool:
    classes = tag.get_attribute_list("class")
    return tag.name in _HIDDEN or "headerlink" in classes or "mw-editsection" in classes


def _whole_line(tag: Tag) -> Line | None:
    if tag.name in _HEADINGS:
        return Line(
            "heading", tag.get_text().replace("¶", "").removesuffix("[edit]"), int(tag.name[1])
        )
    if tag.name == "title":
        return Line("fact", PAGE_TITLE, cells=[PAGE_TITLE, one_line(tag.get_text())])
    if tag.name == "meta" and tag.get("itemprop"):
        cells = [one_line(str(tag.get(name, ""))) for name in ("itemprop", "content")]
        return Line("fact", cells[0], cells=cells)
    if tag.name == "tr" and not tag.find([*_HEADINGS, "table"]):  # else it only lays out the page
        cells = [_cell_text(cell) for cell in tag.find_all(["td", "th"], recursive=False)]
        return Line("row", " ".join(cells), int(not tag.find("td")), cells=cells)
    return None


def _cell_text(cell: Tag) -> str:
    for block in cell.find_all(["p", "li", "br", "div"]):
        block.insert_before(" ")
    return one_line(cell.get_text())


def _add_text(line: Line, text: str, inside: frozenset[str]) -> None:
    if inside - {"a"} and line.bold.strip() == line.text.strip():
        line.bold += text
    line.text += text
    line.linked += len(text) * ("a" in inside)


def _tidied(lines: list[Line]) -> Iterator[Line]:
    for line in lines:
        line.text, line.bold = one_line(line.text), one_line(line.bold)
        if line.kind in ("text", "item") and (typed := _BULLET.match(line.text)) and not line.bold:
            line.kind, line.text, line.level = "item", line.text[typed.end() :], line.level or 1
        if line.kind == "item":
            line.text = re.sub(r"^\[[ xX]\] ", "", line.text)
        if line.text:
            yield line
