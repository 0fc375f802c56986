"""Whether a text hands its reader the cause or the fix."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from cloudir.labelling.causes import Evidence, faults_in
from cloudir.labelling.cues.causes import EFFECT
from cloudir.labelling.cues.faults import FAULTS, OUTSIDER
from cloudir.labelling.cues.symptoms import ABOUT_USERS, SYMPTOM
from cloudir.labelling.fixes import evidence_of_fix
from cloudir.labelling.words import content_words, informative_words, stem, words_of
from cloudir.text.sentences import sentences_of

_MOST_SHARED_TRIPLES = 0.5
_MOST_SHARED_WORDS = 0.8
_CAUSED = re.compile(r" (?:caused(?! by)|resulted in|led to) ")
_LOWER_CASE_WORD = re.compile(r"\b[a-z][\w-]+")
_PAIR = re.compile(r"\b([a-z][\w-]+)(?= ([a-z][\w-]+))")


@dataclass(frozen=True)
class Answers:
    """An incident's references, and the words that its input may share with them."""

    cause: str
    fix: str
    public: str = ""

    def leak_in(self, text: str) -> bool:
        return bool(self.giveaways(text)) or evidence_of_fix(text) >= Evidence.IMPLIED

    def giveaways(self, text: str) -> list[tuple[int, int]]:
        """Where the text names a fault like the answers', or their outsider or inner part."""
        kinds = {fault.re for fault in faults_in(self.cause)} & {*FAULTS.values()}
        faults = faults_in(text)
        found = [f.span() for f in faults if f.re in kinds or _stems(f[0]) & self._stems]
        if OUTSIDER.search(self.cause):
            found += [outsider.span() for outsider in OUTSIDER.finditer(text)]
        link = _CAUSED.search(text)
        if link and not (ABOUT_USERS.match(text) or SYMPTOM.search(text, 0, link.start())):
            subject = _LOWER_CASE_WORD.finditer(text, 0, link.start())
            found += [word.span() for word in subject if informative_words(word[0]) & self._stems]
        if self.public:
            found += [place for pair, place in _pairs(text) if pair in self._inner_parts]
        return sorted(found)

    @cached_property
    def _stems(self) -> set[str]:
        text = f"{self.cause} {self.fix}"
        return informative_words(text).union(*(_stems(fault[0]) for fault in faults_in(text)))

    @cached_property
    def _inner_parts(self) -> set[frozenset[str]]:
        """Such as "lookup table". Products have capitals, and symptoms follow "causing"."""
        public = content_words(self.public)
        blamed = (EFFECT.split(sentence)[0] for sentence in sentences_of(self.cause))
        return {pair for each in blamed for pair, _ in _pairs(each) if not pair & public}


def overlaps(input_text: str, reference: str) -> bool:
    """The last guard: whether an input holds most of a reference, in its order or not."""
    named = [*faults_in(reference), *OUTSIDER.finditer(reference)]
    if any(not _stems(each[0]) & _stems(input_text) for each in named):
        return False
    wanted, informative = _triples(reference), informative_words(reference)
    if wanted and len(wanted & _triples(input_text)) >= _MOST_SHARED_TRIPLES * len(wanted):
        return True
    if informative:
        shared = informative & informative_words(input_text)
        return len(shared) >= _MOST_SHARED_WORDS * len(informative)
    return f" {' '.join(words_of(reference))} " in f" {' '.join(words_of(input_text))} "


def _stems(text: str) -> set[str]:
    return {stem(word) for word in words_of(text) if len(word) > 2}


def _pairs(text: str) -> Iterator[tuple[frozenset[str], tuple[int, int]]]:
    """Neighbouring lower-case words that are both informative, with their positions."""
    for match in _PAIR.finditer(text):
        first, second = informative_words(match[1]), informative_words(match[2])
        if first and second:
            yield frozenset(first | second), (match.start(), match.end(2))


def _triples(text: str) -> set[tuple[str, ...]]:
    words = words_of(text)
    return set(zip(words, words[1:], words[2:], strict=False))
