"""Find things in HTML by class, which outlasts a site's nesting."""

from lxml.html import HtmlElement as Element  # type: ignore[import-untyped]
from lxml.html import HTMLParser, document_fromstring

__all__ = ["Element", "first", "parse_html"]


def parse_html(html: str) -> Element:
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    return document_fromstring(f"<html>{html}".encode(errors="replace"), parser)


def first(element: Element, class_name: str) -> Element:
    """A page without it is not the page that its parser was written for."""
    for found in element.find_class(class_name):
        return found
    raise ValueError(f"it has no .{class_name}")
