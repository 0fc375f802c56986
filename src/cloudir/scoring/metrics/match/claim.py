"""Reduce an answer to what it claims: no markup, denials, repeats or copies of the input."""

import re
from itertools import pairwise

from cloudir.records import Task

# A model is asked for 100 tokens. What comes far later is not its first answer.
_MOST_WORDS = 100
_MOST_CHARACTERS = 20_000
# A sentence repeats a text if that text has this share of its pairs of adjacent words.
_REPEATED_SHARE = 0.7

# Its own rule for sentences, since the labeller's changes and stored scores must not.
_STOP = (
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bapprox)(?<!\bavg)(?<!\b[ap]\.m)(?<!\bU\.S)(?<!\bInc)"
    r"(?!(?<=\d)\. (?:January|February|March|April|May|June|July|August|\w+[mo]ber) )"
    r"(?!(?<=\b(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sep|Oct|Nov|Dec))\. \d)"
    r"[.!?][\"”’)]?(?= [A-Z0-9\"“~])"
)
_SENTENCE = re.compile(rf"## .*|\S.*?(?:{_STOP}|(?<=[.:])(?= (?:[-*•]|##) [A-Z~\d])|\Z)")
_BULLET = r"[ \t]*(?:[-*•]|\d{1,2}[.)])[ \t]"
_OPEN_ITEM_END = re.compile(rf"(?<=\w)(?=\n+{_BULLET})")
_MARKUP = re.compile(rf"^{_BULLET}|^#+ |[*`]", re.MULTILINE)
_CLAUSE_START = re.compile(
    r"(?<=[,;:—])|(?= (?:but|and|so|because|that|which|without|rather than|instead of) )"
)
_NOT = r"(?:\bnot|n't|\bnever|\bneither)\b"
_RULED_OUT = (
    r"^\W*(?:and )?(?:not|nor|neither|rather than|instead of)\b"
    r"|\b(?:ruled? out|unrelated to|nothing to do with|no (?:evidence|sign|need))\b"
)
# A cause is often something that did not happen ("the key was not renewed"). A remedy is not.
_DENIAL: dict[Task, re.Pattern[str]] = {
    "root_cause": re.compile(
        rf"{_RULED_OUT}|\b(?:it|this|cause|issue|problem)(?:'s| was| is)(?: \w+ly)? ?{_NOT}"
        rf"|{_NOT} (?:\w+ )?(?:caused?|due|related|to blame|at fault|responsible|involved)\b",
        re.IGNORECASE,
    ),
    "mitigation": re.compile(
        rf"{_RULED_OUT}|{_NOT}|\b(?:nobody|no one|there was no|without)\b", re.IGNORECASE
    ),
}


def plain(text: str) -> str:
    """One line with no Markdown, in which a list's items stay apart."""
    text = _OPEN_ITEM_END.sub(";", text[:_MOST_CHARACTERS])
    return " ".join(_MARKUP.sub("", text).replace("’", "'").split())


def claims(answer: str, given: str, task: Task) -> list[str]:
    """The first sentences of an answer that add to the `given` text, without denied clauses."""
    kept, seen, room = [], _word_pairs(given), _MOST_WORDS
    for sentence in _SENTENCE.findall(plain(answer)):
        pairs = _word_pairs(sentence)
        if pairs and len(pairs & seen) >= _REPEATED_SHARE * len(pairs):
            continue
        seen |= pairs
        clauses = _CLAUSE_START.split(sentence)
        words = "".join(each for each in clauses if not _DENIAL[task].search(each)).split()[:room]
        if any(map(str.isalnum, "".join(words))):
            kept.append(" ".join(words))
            room -= len(words)
    return kept


def _word_pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(re.findall(r"\w+", text.lower())))
