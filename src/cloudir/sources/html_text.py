"""Parse HTML and Markdown into plain text: one line per paragraph, and "## " before a heading."""

import re
from collections.abc import Iterator

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString
from bs4.filter import SoupStrainer
from markdown_it import MarkdownIt

_HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
_BLOCKS = ["p", "div", "ul", "ol", "li", "tr", "table", "blockquote", "pre", "hr", *_HEADINGS]
_TABLE = ["thead", "tbody", "td", "th"]
_KNOWN_TAG = "|".join([*_BLOCKS, "a", "b", "br", "code", "em", "i", "span", "strong", *_TABLE])
_BRACKET_THAT_IS_TEXT = re.compile(rf"<(?!/?(?:{_KNOWN_TAG})(?:\s[^<>]*)?/?>)")
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\u200b-\u200d\u2060\ufeff\x00-\x08\ud800-\udfff]")
# Private-use characters mark bold text until it is known whether it is a heading.
_BOLD_ON, _BOLD_OFF = "\ue000", "\ue001"
_BOLD_OPENING = re.compile(f"{_BOLD_ON}([^{_BOLD_OFF}]{{1,120}}){_BOLD_OFF}\\s*(:?)(.*)")
_MARKS = {
    **dict.fromkeys([*_BLOCKS, "br"], ("\n", "\n")),
    **dict.fromkeys(_HEADINGS, ("\n## ", "\n")),
    **dict.fromkeys(["strong", "b"], (_BOLD_ON, _BOLD_OFF)),
    **dict.fromkeys(["td", "th"], ("", " ")),
    "li": ("\n- ", "\n"),
}
_HIDDEN_TAGS = ("script", "style", "title")
_MARKDOWN = MarkdownIt("commonmark", {"breaks": True}).enable("table")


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
    return " ".join(_INVISIBLE.sub("", text).split())


def markdown_text(markdown: str) -> str:
    return element_text(parse_html(_typed_html(_MARKDOWN.render(markdown))))


def typed_text(text: str) -> str:
    has_markup = "<" in text or "&" in text
    return element_text(parse_html(_typed_html(text))) if has_markup else _as_lines(text)


def _typed_html(text: str) -> str:
    """Escape all but the common tags, so that a typed `<SOME/ALL>` stays text."""
    return f"<div>{_BRACKET_THAT_IS_TEXT.sub('&lt;', text)}</div>"


def element_text(element: Tag) -> str:
    # Editors split one heading into several bold runs.
    text = re.sub(rf"{_BOLD_OFF}([^\S\n]*){_BOLD_ON}", r"\1", "".join(_marked(element)))
    return _as_lines(re.sub(r"\n- \s+", "\n- ", text))


def _as_lines(text: str) -> str:
    return "\n".join(line for raw in text.splitlines() for line in _lines(one_line(raw)) if line)


def _marked(element: Tag) -> Iterator[str]:
    """The element's strings between their tags' marks. It loops, as HTML may nest to any depth."""
    stack: list[object] = [element]
    while stack:
        node = stack.pop()
        if isinstance(node, Tag) and node.name not in _HIDDEN_TAGS:
            before, after = _MARKS.get(node.name, ("", ""))
            stack += [after, *reversed(node.contents), before]
        elif type(node) in (str, NavigableString):  # its subclasses are comments and the like
            yield str(node)


def _lines(line: str) -> list[str]:
    """Bold text is a heading when it fills its line, or opens it and ends in : or ?."""
    if line.startswith("#") and re.match(r"#+ ", line):
        return [_heading(line)]
    if opening := _BOLD_OPENING.fullmatch(line):
        bold, colon, rest = opening[1].strip(), opening[2], _without_marks(opening[3])
        if colon or bold.endswith((":", "?")) or not (rest or bold.endswith(".")):
            return [_heading(bold), rest]
    return [_without_marks(line) if _BOLD_ON in line or _BOLD_OFF in line else line]


def _heading(text: str) -> str:
    words = _without_marks(text).strip("#*: ")
    return words and f"## {words}"


def _without_marks(text: str) -> str:
    return one_line(text.replace(_BOLD_ON, "").replace(_BOLD_OFF, ""))
