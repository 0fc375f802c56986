"""Whether a report is in English, which the labeller and the metrics need."""

import re

import pycld2

# Percent of the text. A name or a quoted error in another language does not count, but a report
# that says everything twice, in two languages, does.
_MOST_IN_ANOTHER_LANGUAGE = 25
_NOT_PROSE = re.compile(
    r"^\[(?:[\d :-]+ UTC|undated)\] .*"  # an update's time and status
    r"|\b[A-Z][A-Za-z]*\b"  # names: "Kuala Lumpur" can outweigh a short report
    r"|[^\w .,'’]",  # CLD2 refuses control characters
    re.MULTILINE,
)


def is_english(report: str) -> bool:
    """True also when the text is too short to tell."""
    _, _, languages = pycld2.detect(_NOT_PROSE.sub(" ", report), isPlainText=True)
    other: int = sum(percent for _, code, percent, _ in languages if code not in ("en", "un"))
    return other <= _MOST_IN_ANOTHER_LANGUAGE
