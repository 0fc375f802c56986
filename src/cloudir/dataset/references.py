"""Shorten a cause or a mitigation to about 100 tokens, and keep what is specific in it."""

import re
from collections.abc import Sequence

from cloudir.dataset.wording import as_sentence
from cloudir.labelling.fields import strength
from cloudir.labelling.roles import Reading
from cloudir.labelling.words import words_of
from cloudir.records import Task

_MOST_WORDS = 85
LONGEST_WORDS = 100

_OPENING = re.compile(
    r"(?:(?:from|upon|after|on|based on) (?:\w+ ){0,3}(?:analysis|investigation|review),? )?"
    r"(?:(?:we|our \w+|\w* ?engineers|\w* ?(?:investigation|analysis)) (?:have |has )?"
    r"(?:determined|identified|found|discovered|confirmed|indicates|showed|revealed) that )?",
    re.IGNORECASE,
)
_MOMENT = (
    r"(?:on|at|by|between|from|starting|beginning|around|approximately|about|and|to|of|the|@|UTC|GMT"
    r"|[PECM][SD]?T|US/Pacific|[ap]m|\d[\d:/-]*(?:st|nd|rd|th)?|[a-z]{3,6}day"
    r"|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?)"
)
_WHEN = re.compile(
    rf"(?=(?:on|at|by|between|from|starting|beginning|around)\b|\d)(?:{_MOMENT},? )*"
    r"(?:UTC|GMT|[PECM][SD]?T|US/Pacific|20\d\d|\d+:\d\d(?! [ap]m))(?:,| [-–—]|:)? ",
    re.IGNORECASE,
)
_BLAME = re.compile(
    r"(?:(?:this|it|the \w+|this \w+) (?:was|is|were) )?(?:likely |primarily )?"
    r"(?:due to|because of|caused by|triggered by|as a result of) "
    r"|the root cause (?:of (?:the|this) \w+ )?(?:was|is) (?:due to )?(?=an? )",
    re.IGNORECASE,
)
_REFERS_BACK = re.compile(r"(?:This|These|That|It|They) ")
# A sentence is kept if it is at least this probable, as a share of the best one.
_WORTH_KEEPING = 0.45
_LIKELY = 0.6


def shorten(task: Task, readings: Sequence[Reading]) -> str:
    """The sentences that most surely answer the task, as many as fit, in their order."""
    texts = [_answer_in(each, task) for each in readings]
    weights = [strength(each, task) for each in readings]
    if task == "root_cause":  # the fault itself comes before what followed from it
        weights = [(each.cause + each.explanation) / 2 for each in readings]
    least = _WORTH_KEEPING * max(weights)
    ranked = sorted(range(len(texts)), key=lambda n: 0.15 * n / len(texts) - weights[n])
    chosen: set[int] = set()
    room = _MOST_WORDS
    for number in ranked:
        refers_back = number > 0 and _REFERS_BACK.match(texts[number])
        wanted = ({number - 1, number} if refers_back else {number}) - chosen
        length = sum(len(words_of(texts[each])) for each in wanted)
        if weights[number] >= least and length <= room:
            chosen |= wanted
            room -= length
        elif not chosen:
            chosen, room = {number}, room - len(words_of(texts[number]))
    first, *rest = sorted(chosen)
    if task == "root_cause" and (blame := _BLAME.match(texts[first])):
        is_whole_sentence = blame[0].startswith(("Due", "Because", "As")) and ", " in texts[first]
        texts[first] = (
            texts[first] if is_whole_sentence else as_sentence(texts[first][blame.end() :])
        )
    return cut_to_fit(" ".join(texts[number] for number in (first, *rest)))


def as_marked(task: Task, readings: Sequence[Reading]) -> tuple[str, str]:
    """A person's sentences as a reference, and those that were cut from it for length."""
    texts = [_without_opening(each.sentence.text) for each in readings]
    kept, room = set[int](), LONGEST_WORDS
    for number in sorted(range(len(texts)), key=lambda n: -strength(readings[n], task)):
        if (length := len(words_of(texts[number]))) <= room or not kept:
            kept.add(number)
            room -= length
    whole = " ".join(texts[number] for number in sorted(kept))
    reference = cut_to_fit(whole)
    cut = [whole[len(reference) :], *(text for n, text in enumerate(texts) if n not in kept)]
    return reference, " ".join(cut).strip()


def _answer_in(reading: Reading, task: Task) -> str:
    """A sentence without its date, the symptom that leads up to a cause, and a closing plan."""
    text, clauses, roles = reading.sentence.text, reading.sentence.clauses, reading.roles
    first, last = 0, len(clauses) - 1
    while last and roles[last].plan >= _LIKELY:
        last -= 1
    while task == "root_cause" and first < last and roles[first].symptomatic >= _LIKELY:
        first += 1
    kept = text[clauses[first][0] : clauses[last][1]]
    if first:
        blame = _BLAME.match(kept)
        kept = f"This was due to {kept[blame.end() :]}" if blame else text[: clauses[last][1]]
    return _without_opening(kept)


def _without_opening(text: str) -> str:
    for opening in (_WHEN, _OPENING):
        if (match := opening.match(text)) and match.end() < len(text):
            text = text[match.end() :]
    return as_sentence(text)


def cut_to_fit(text: str) -> str:
    """An overlong text up to its last clause that fits."""
    words = list(re.finditer(r"[^\W_]+", text))
    if len(words) <= LONGEST_WORDS:
        return text
    fitting = text[: words[LONGEST_WORDS - 1].end()]
    clauses = fitting.rpartition(", ")[0]
    return f"{clauses if 2 * len(clauses) > len(fitting) else fitting}."
