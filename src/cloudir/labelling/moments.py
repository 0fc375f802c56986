"""Dates and times of day, which help a model to recall a report and do not help it to reason."""

import re

from cloudir.labelling.words import as_sentence, content_words
from cloudir.text.sentences import sentences_of

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|(?-i:May|MAY)|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t(?:ember)?)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b(?:\.(?= \d))?"
)
_YEAR, _NTH = r"(?:19|20)\d\d\b", r"[0-3]?\d(?:st|nd|rd|th)?\b"
_ZONE = (
    r"(?:(?-i:UTC|GMT|[PECMA][SD]?T|CES?T|[BIJK]ST|AE[SD]T|SGT|Z)|utc|(?:US/ ?)?(?:Pacific|Eastern)"
    r"(?: Standard| Daylight)?|local(?= time))\b(?: ?[+-]\d\d?(?::?\d\d)?\b)?(?: time\b)?"
)
_HALF = r" ?[ap](?:m\b|\.m\b\.?)"
_CLOCK = (
    rf"(?:(?:[01]?\d|2[0-4]): ?[0-5]\d(?::[0-5]\d(?:\.\d+)?)?(?!\d)(?:{_HALF})?"
    rf"|(?:0?\d|1[0-2])(?:\.?[0-5]\d)?{_HALF}|[0-2]?\d[.h]?[0-5]\d(?= ?(?:UTC|GMT|CES?T)\b)"
    r"|(?<=at )[0-2]?\dh[0-5]\d\b|(?:mid-?night|noon)\b)"
)
_DAY = (
    r"(?:(?:19|20)\d\d(?:-\d\d?-|/\d\d?/|\.\d\d\.)\d\d?(?:T(?=\d)|\b)"
    rf"|\d\d?(?:/\d\d?/(?:{_YEAR}|\d\d\b)|[-.]\d\d?[-.]{_YEAR})|(?<=on )\d\d?/\d\d?\b"
    rf"|(?<!/)(?:0?\d|1[0-2])/[0-3]\d\b(?! of|/)|\d\d?(?:st|nd|rd|th),? {_YEAR}"
    rf"|{_NTH}(?: ?(?:[-–]|and|to) ?{_NTH})?(?: of |[ /-]?){_MONTH}(?:[, /-]+{_YEAR})?"
    rf"|{_MONTH} ?(?:(?:the )?{_NTH}(?![:%]\d?)(?:[-–]{_NTH}(?!:))?(?:,? ?{_YEAR})?|,? {_YEAR})"
    rf"|(?<=\b(?:in|of) ){_MONTH}|(?<=since ){_MONTH}|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b)"
)
_MOMENT = rf"(?<![\w.])(?:{_DAY}{_CLOCK}?|{_CLOCK})"
_ROUGHLY = r"(?:approximately|approx\b\.?|around|about|roughly|at least|as early as|the)"
_LEAD = (
    r"(?:(?:(?:starting|beginning) )?(?:on|at|from|between|since|until|by|after|before|in|of|as of)"
    r"|starting|beginning|early|late|last|(?:morning|afternoon|evening|night) of)"
)
_LINK = rf"(?:[-–—,@~/() ]|(?:and|to|until|till|through|on|at|from|between|{_ROUGHLY}|{_ZONE})\b)"
# All that says when, as in "on 2 May, between 10:00 and 11:30 UTC".
_PHRASE = re.compile(
    rf"(?:(?<![\w-])(?:{_LEAD}|{_ROUGHLY}),? |[~@] ?){{0,5}}{_MOMENT}(?:{_LINK}{{1,12}}{_MOMENT})*"
    rf"(?: ?{_ZONE}| ?\({_ZONE}\)| (?:morning|afternoon|evening|night|today)\b)*",
    re.IGNORECASE,
)
_FEWEST_WORDS = 4
_ANY = re.compile(_MOMENT, re.IGNORECASE)
_DAYS = re.compile(_DAY, re.IGNORECASE)
_HOURS = re.compile(r"(\d\d?):(\d\d)(?::\d\d)?(?: ?([ap])\.?m)?", re.IGNORECASE)
_LEFT_OVER = re.compile(
    r" ?[(\[][\s,;:–—-]*[)\]]|^[\s,;:.–—-]+|\s(?=[,;:.)](?:\s|$))|[,;:](?=\s*[,;:.](?:\s|$))"
    r"|[\s–—-]+(?=\.?$)"
)


def moment_in(text: str) -> str | None:
    found = _ANY.search(text)
    return found[0] if found else None


def without_moments(text: str) -> str:
    """Two times of one day become a duration. A sentence that only said when is dropped."""
    lines = (
        " ".join(filter(None, map(_timeless, sentences_of(line)))) for line in text.split("\n")
    )
    return "\n".join(filter(None, lines))


def has_duration(text: str) -> bool:
    return bool(re.search(r"(?i)\b(?:minute|hour)s?\b", text))


def spoken(minutes: int) -> str:
    return f"{minutes} minutes" if minutes < 120 else f"{minutes / 60:.0f} hours"


def _timeless(sentence: str) -> str:
    if not moment_in(sentence):
        return sentence
    rest, before = _PHRASE.sub(_duration, sentence), ""
    while rest != before:
        before, rest = rest, _LEFT_OVER.sub("", " ".join(rest.split()))
    is_left = len(rest.split()) >= _FEWEST_WORDS or not sentence.endswith(".")  # as a title
    if moment_in(rest) or not (is_left and (content_words(rest) or "for about " in rest)):
        return ""
    return as_sentence(rest) if sentence.endswith(".") else rest


def _duration(phrase: re.Match[str]) -> str:
    clocks, days = _HOURS.findall(phrase[0]), set(_DAYS.findall(phrase[0]))
    is_range = re.search(r"(?i)between|[-–—] ?\d\d?:| (?:to|until|through) ", phrase[0])
    if (
        len(clocks) != 2
        or len(days) > 1
        or not is_range
        or bool(clocks[0][2]) != bool(clocks[1][2])
    ):
        return ""
    start, end = (
        60 * (int(hour) % 12 + 12 * (half in "pP") if half else int(hour)) + int(minute)
        for hour, minute, half in clocks
    )
    minutes = end - start
    if minutes < 2 or has_duration(phrase.string):
        return ""
    return f"for about {spoken(minutes)}"
