"""Vendors' HTML and Markdown as plain text: a line a paragraph, and "## " before a heading."""

import re

from bs4 import BeautifulSoup, Tag
from markdown_it import MarkdownIt

_HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
_BLOCKS = ["p", "div", "ul", "ol", "li", "tr", "table", "blockquote", "pre", "hr", *_HEADINGS]
_KNOWN_TAG = "|".join([*_BLOCKS, "a", "b", "br", "code", "em", "i", "span", "strong", "td", "th"])
_BRACKET_THAT_IS_TEXT = re.compile(rf"<(?!/?(?:{_KNOWN_TAG})(?:\s[^<>]*)?/?>)")
_INVISIBLE = re.compile("[\u200b-\u200d\u2060\ufeff\x00-\x08]")
# Private-use marks stand for bold text until the lines are known.
_BOLD_ON, _BOLD_OFF = "\ue000", "\ue001"
_BOLD_OPENING = re.compile(f"{_BOLD_ON}([^{_BOLD_OFF}]{{1,120}}){_BOLD_OFF}\\s*(:?)(.*)")
_MARKDOWN = MarkdownIt("commonmark", {"breaks": True}).enable("table")


def soup_of(html: str) -> BeautifulSoup:
    return BeautifulSoup(html, "lxml")


def one_line(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", text).split())


def markdown_text(markdown: str) -> str:
    return typed_text(_MARKDOWN.render(markdown))


def typed_text(text: str) -> str:
    """Text that a person typed, in which a few tags are markup and `<SOME/ALL>` is not."""
    return element_text(soup_of(f"<div>{_BRACKET_THAT_IS_TEXT.sub('&lt;', text)}</div>"))


def element_text(element: Tag) -> str:
    """The element's text. It marks up the element as it goes, so call it once."""
    for tag in element.find_all(True):
        if tag.name in ("script", "style"):
            tag.clear()
        elif tag.name in ("strong", "b"):
            _surround(tag, _BOLD_ON, _BOLD_OFF)
        elif tag.name in _HEADINGS:
            _surround(tag, "\n## ", "\n")
        elif tag.name == "li":
            _surround(tag, "\n- ", "\n")
        elif tag.name in ("td", "th"):
            _surround(tag, "", " ")
        elif tag.name in _BLOCKS or tag.name == "br":
            _surround(tag, "\n", "\n")
    text = re.sub(rf"{_BOLD_OFF}(\s*){_BOLD_ON}", _joined_bold, element.get_text())
    text = re.sub(r"\n- \s+", "\n- ", text)
    return "\n".join(line for raw in text.splitlines() for line in _lines(one_line(raw)) if line)


def _surround(tag: Tag, before: str, after: str) -> None:
    tag.insert_before(before)
    tag.insert_after(after)


def _joined_bold(gap: re.Match[str]) -> str:
    """Editors split one heading into several bold runs."""
    return gap[0] if "\n" in gap[1] else gap[1]


def _lines(line: str) -> list[str]:
    """Bold text is a heading when it fills its line, or opens it and ends in : or ?."""
    if line.startswith("#") and re.match(r"#+ ", line):
        return [_heading(line)]
    if opening := _BOLD_OPENING.fullmatch(line):
        bold, colon, rest = opening[1].strip(), opening[2], _plain(opening[3])
        if colon or bold.endswith((":", "?")) or not (rest or bold.endswith(".")):
            return [_heading(bold), rest]
    return [_plain(line)]


def _heading(text: str) -> str:
    words = _plain(text).strip("#*: ")
    return words and f"## {words}"


def _plain(text: str) -> str:
    return one_line(text.replace(_BOLD_ON, "").replace(_BOLD_OFF, ""))
