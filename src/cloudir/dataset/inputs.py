"""An item's input: the title, summary and impact, without whatever gives an answer away."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from cloudir.dataset.clauses import shortened, title_without_answers, without_answers
from cloudir.dataset.leaks import Answers, overlaps
from cloudir.labelling.cues.faults import PART
from cloudir.labelling.cues.stock import EMPTY_WORDS
from cloudir.labelling.cues.symptoms import SPARED, SYMPTOM
from cloudir.labelling.outline import before_stock
from cloudir.labelling.words import stem, words_of
from cloudir.text.sentences import sentences_of

_MOST_WORDS = 200
_LONGEST_SENTENCE_WORDS = 90
_LEAST_NEWS = 0.2
_KIND_OF_DOCUMENT = re.compile(
    r"^\W*(?:(?:preliminary |final )?(?:post[- ]incident review(?: \(PIR\))?|RCA|PIR|post-?mortem)"
    r"|retroactive|resolved|mitigated)\s*[-–—:\]]\s*| [-–—] (?:resolved|mitigated)$",
    re.IGNORECASE,
)
_ADDRESS = r"<?https?://[^\s/]+/[^\s)>]*[^\s)>.,]>?"
_LEAD_IN = r"(?::| (?:seen |found )?(?:on|at|via|from|see))?"
_CLUTTER = re.compile(rf" ?\[\d+\]| ?\({_ADDRESS}\)|{_LEAD_IN} ?{_ADDRESS}|^[*•] ")


def compose_input(title: str, passages: Iterable[str], answers: Answers) -> str:
    title = plain(_KIND_OF_DOCUMENT.sub("", before_stock(title)))
    description = " ".join(_fitting(list(_symptoms(title, passages, answers))))
    return f"{title_without_answers(title, description, answers)}\n{description}".strip()


def plain(text: str) -> str:
    """On one line, without links and footnote marks."""
    return " ".join(_CLUTTER.sub("", text).split())


def statements(passages: Iterable[str]) -> list[str]:
    """The passages' sentences that are not stock, each with an end."""
    found = (plain(before_stock(each)) for text in passages for each in sentences_of(text))
    return [each if each[-1] in '.!?:"”' else f"{each}." for each in found if words_of(each)]


def _symptoms(title: str, passages: Iterable[str], answers: Answers) -> Iterator[str]:
    said: set[str] = set()
    for sentence in statements(passages):
        text = without_answers(sentence, answers)
        if PART.search(answers.cause) and overlaps(text, answers.cause):
            continue
        words = {stem(word) for word in words_of(text) if word not in EMPTY_WORDS}
        words |= {"spared"} if SPARED.search(text) else set()  # news, though in empty words
        if text and (not said or len(words - said) > _LEAST_NEWS * len(words)):
            yield shortened(text, _LONGEST_SENTENCE_WORDS)
            said |= words
            # The title and the first symptom name the service; past them, shared terms are suspect.
            answers = answers if answers.public else replace(answers, public=f"{title} {text}")


def _fitting(sentences: list[str]) -> list[str]:
    """As many as fit, in order. Lists of products and regions yield to symptoms."""
    ranked = sorted(range(len(sentences)), key=lambda n: n > 0 and not SYMPTOM.search(sentences[n]))
    chosen, room = [], _MOST_WORDS
    for number in ranked:
        if (length := len(sentences[number].split())) <= room:
            chosen.append(number)
            room -= length
    return [sentences[number] for number in sorted(chosen)]
