"""Tidy a piece of a report so that it reads as a sentence of its own."""

import re

_ADDRESS = r"<?https?://[^\s/]+/[^\s)>]*[^\s)>.,]>?"
_LEAD_IN = r"(?::| (?:seen |found )?(?:on|at|via|from|see))?"
_CLUTTER = re.compile(
    rf" ?\[\d+\]| ?\({_ADDRESS}\)|{_LEAD_IN} ?{_ADDRESS}|^[-*•] |(?<=\.) (?:## .*|\*$)"
)


def plain(text: str) -> str:
    """On one line, without links and footnote marks."""
    return " ".join(_CLUTTER.sub("", text).split())


def as_sentence(text: str) -> str:
    """Plain, with a capital, a full stop, and no quotation left open."""
    text = plain(text).rstrip(" ,;:")
    if not text:
        return ""
    if text.partition(" ")[0].isalpha() and text.partition(" ")[0].islower():
        text = text[0].upper() + text[1:]
    text += "" if text[-1] in '.!?"”' else "."
    return text + "”" * (text.count("“") > text.count("”")) + '"' * (text.count('"') % 2)
