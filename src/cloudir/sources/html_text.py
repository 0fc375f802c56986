"""The one reader of HTML, crawled or imported. It gives lines that know what they were.

Converters would not do in its place. trafilatura 2.4 drops callouts, dates in tables and some
headings; markdownify 1.2 keeps bylines and footers, and fails on deep nesting.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString
from bs4.filter import SoupStrainer
from markdown_it import MarkdownIt

_MARKDOWN = MarkdownIt("commonmark", {"breaks": True}).enable("table")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_TYPED_BLOCKS = ("p", "div", "ul", "ol", "li", "table", "tr", "td", "th", "blockquote", "pre", "hr")
_BLOCKS = {*_TYPED_BLOCKS, *_HEADINGS, "section", "aside", "figure", "summary", "dd", "dt"}
_TYPED_TAG = "|".join([*_TYPED_BLOCKS, *_HEADINGS, "a|b|br|code|em|i|span|strong|thead|tbody"])
_BRACKET_THAT_IS_TEXT = re.compile(rf"<(?!/?(?:{_TYPED_TAG})(?:\s[^<>]*)?/?>)")
INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\u200b-\u200d\u2060\ufeff\x00-\x08\ud800-\udfff]")
_LINE_BREAK = re.compile("[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")
# What surrounds a report: by its tag, and by a whole class, id or role.
_AROUND_TAGS = {
    "script", "style", "title", "nav", "footer", "svg", "iframe", "button", "figcaption",
    "del", "s", "strike", "ac:parameter", "ac:placeholder",
}  # fmt: skip
_AROUND_NAMES = re.compile(
    r"(?i)(?:(?:page|site|text)[-_])?(?:breadcrumbs?|byline|footer|sidebar|navigation|contentinfo"
    r"|toc|comments|placeholder)(?:[-_](?:section|list|area|macro))?|(?:page|post|entry)-meta\w*"
    r"|comment[-_](?:list|thread)|msocom\w+|(?:foot|end)note-.+|headerlink|mw-editsection"
)
_BOLD_TAGS, _LONGEST_BOLD_HEADING = {"b", "strong", "dt", "th"}, 120


@dataclass
class Line:
    """`level` is a heading's, how deep an item lies in lists, or 1 for a table's header.

    `bold` is the bold text that opens the line, `cells` are a row's or a fact's, and `linked`
    counts the characters in links. `follows_break` puts it in the paragraph of the line above.
    """

    kind: Literal["fact", "heading", "text", "item", "row"]
    text: str = ""
    level: int = 0
    bold: str = ""
    cells: list[str] = field(default_factory=list)
    follows_break: bool = False
    linked: int = 0


def parse_html(html: str, only: str | None = None) -> BeautifulSoup:
    """With `only`, just the tags of that name and their contents, which is quicker."""
    return BeautifulSoup(
        f"<html>{html}".encode(errors="replace"),
        features="lxml",
        from_encoding="utf-8",
        parse_only=SoupStrainer(only) if only else None,
        preserve_whitespace_tags={BeautifulSoup.ROOT_TAG_NAME},  # blank lines matter in Markdown
    )


def require(element: Tag, class_name: str) -> Tag:
    """The first tag of this class. A class outlasts a redesign more often than nesting does."""
    if found := element.find(class_=class_name):
        return found
    raise ValueError(f"it has no .{class_name}")


def one_line(text: str) -> str:
    return " ".join(INVISIBLE.sub("", text).split())


def lines_of(element: Tag) -> list[Line]:
    """A line break in the text counts, as people type them into status pages."""
    # Each line, with its pieces of text and the tags around each.
    drafts: list[tuple[Line, list[tuple[str, frozenset[str]]]]] = [(Line("text"), [])]

    def start(line: Line) -> None:
        last, pieces = drafts[-1]
        # An item's text may lie in a paragraph of its own.
        if line.kind != "text" or last.kind != "item" or any(text.strip() for text, _ in pieces):
            drafts.append((line, []))

    # A loop, as HTML may nest to any depth.
    stack: list[tuple[object, int, frozenset[str]]] = [(element, 0, frozenset())]
    while stack:
        node, depth, inside = stack.pop()
        if isinstance(node, Line):
            start(node)
        elif type(node) is NavigableString:  # its subclasses are comments and the like
            for number, text in enumerate(_LINE_BREAK.split(node)):
                if number:
                    start(Line("text", level=depth, follows_break=True))
                if text:
                    drafts[-1][1].append((text, inside))
        elif not isinstance(node, Tag) or _surrounds_report(node):
            continue
        elif node.name == "br":
            start(Line("text", level=depth, follows_break=True))
        elif whole := _row(node) if node.name == "tr" else _fact(node):
            drafts += [(whole, []), (Line("text", level=depth), [])]
        else:
            if node.name in _BLOCKS:
                stack.append((Line("text", level=depth), depth, inside))
                depth += node.name == "li"
                if node.name in _HEADINGS:
                    start(Line("heading", level=int(node.name[1])))
                else:
                    start(Line("item" if node.name == "li" else "text", level=depth))
            inside |= {node.name} & {"a", *_BOLD_TAGS}
            stack += [(child, depth, inside) for child in reversed(node.contents)]
    for line, pieces in drafts:
        if pieces:
            bold = takewhile(lambda piece: piece[1] & _BOLD_TAGS or piece[0].isspace(), pieces)
            line.bold = one_line("".join(text for text, _ in bold))
            line.text = one_line("".join(text for text, _ in pieces))
            line.linked = sum(len(text) for text, inside in pieces if "a" in inside)
    return [line for line, _ in drafts if line.text]


def _surrounds_report(tag: Tag) -> bool:
    if tag.name in _AROUND_TAGS:
        return True
    if not tag.attrs or tag.name in (*_HEADINGS, "html", "body"):
        return False
    names = (name for key in ("class", "id", "role") for name in tag.get_attribute_list(key))
    return any(map(_AROUND_NAMES.fullmatch, names))


def _fact(tag: Tag) -> Line | None:
    if tag.name != "meta" or not tag.get("itemprop"):
        return None
    cells = [one_line(str(tag.get(name, ""))) for name in ("itemprop", "content")]
    return Line("fact", cells[0], cells=cells)


def _row(tag: Tag) -> Line | None:
    """None if it only lays out the page, or is a box around a text, with or without an icon."""
    cells = tag.find_all(["td", "th"], recursive=False)
    if len(cells) < 2 or tag.find([*_HEADINGS, "tr"]):
        return None
    lines = [lines_of(cell) for cell in cells]
    texts = [" ".join(line.text for line in each) for each in lines]
    if len(texts) == 2 and cells[0].name == "td" and not re.search(r"\w", texts[0]):
        return None
    bold = lines[0][0].bold if lines[0] and cells[0].name == "td" else ""
    return Line("row", one_line(" ".join(texts)), int(not tag.find("td")), bold, texts)


def element_text(element: Tag) -> str:
    """One line for each paragraph, with "## " before a heading and "- " before an item."""
    return _plain_text(lines_of(element))


def markdown_text(markdown: str) -> str:
    return element_text(parse_html(_typed_html(_MARKDOWN.render(markdown))))


def typed_text(text: str) -> str:
    if "<" in text or "&" in text:
        return element_text(parse_html(_typed_html(text)))
    return _plain_text([Line("text", one_line(line)) for line in text.splitlines()])


def _typed_html(text: str) -> str:
    """Escape all but the common tags, so that a typed `<SOME/ALL>` stays text."""
    return f"<div>{_BRACKET_THAT_IS_TEXT.sub('&lt;', text)}</div>"


def _plain_text(lines: list[Line]) -> str:
    return "\n".join(text for line in lines for text in _written(line) if text)


def _written(line: Line) -> Iterator[str]:
    """Bold text is a heading when it fills its line, or opens it and ends in : or ?."""
    bold, rest = line.bold, line.text.removeprefix(line.bold).strip()
    is_label = bold.endswith((":", "?")) or rest.startswith(":") or not (rest or bold[-1:] == ".")
    if line.kind == "item":
        yield f"- {line.text}"
    elif line.kind == "heading" or re.match(r"#+ ", line.text):
        yield _heading(line.text)
    elif is_label and 0 < len(bold) <= _LONGEST_BOLD_HEADING:
        yield from (_heading(bold), rest.removeprefix(":").strip())
    elif line.kind != "fact":
        yield line.text


def _heading(text: str) -> str:
    words = text.strip("#*: ")
    return words and f"## {words}"
