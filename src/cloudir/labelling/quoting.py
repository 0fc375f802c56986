"""Turn the passages of a report into the parts of a case."""

import re
from collections.abc import Collection, Iterable, Sequence

from cloudir.labelling.leaks import repeats
from cloudir.labelling.linear import telling_words
from cloudir.labelling.moments import has_duration, spoken, without_moments
from cloudir.labelling.outline import TITLE
from cloudir.labelling.roles import Passage, Reading, Role
from cloudir.labelling.words import as_sentence, content_words, stem, words_of
from cloudir.records import Finding

LONGEST_REFERENCE = 100
_REFERENCE_WORDS, _INPUT_WORDS, _ENOUGH_WORDS, _MOST_FINDINGS = 85, 130, 15, 10
# A wrong symptom leaks or is noise, and one that is left out costs little.
_FAINT, _LIKELY, _SURE, _CERTAIN, _FINDING = 0.03, 0.2, 0.7, 0.9, 0.6
_FAIR_EDGES, _CLEAN_EDGES = 0.05, 0.3
# A reference's further passages need this share of the best one's chance.
_WORTH_KEEPING = 0.3
_HOW_LONG = re.compile(r"For (?:\S+ ){1,4}(?:minute|hour|day)s?, ")
# Five or more names in a row, of which the first three are kept.
_NAME = r"(?!and |or )[A-Za-z][\w/-]*(?: (?:for |and )?[A-Z\d][\w/-]*| ?\([^()]{1,120}\)){0,5}"
_LONG_LIST = re.compile(
    rf"((?:, {_NAME}){{2}})(?:, ?(?:[A-Z][\w /-]{{1,50}}(?=, (?:and )?[A-Z])|{_NAME})){{2,}}"
    rf",?(?: (?:and/or|and|or|&) (?:other \w+(?= services)|{_NAME})| \w+-[\w-]+)?"
    r"(?=( (?:users|customers|regions|services))?)"
)


def passages_of(readings: Iterable[Reading], role: Role) -> list[Passage]:
    return [each for reading in readings for each in reading.passages if each.role == role]


def reference_from(passages: Sequence[Passage]) -> str:
    """The likeliest that fit and add something, in the report's order."""
    least = _WORTH_KEEPING * max((each.chance for each in passages), default=0)
    # Among the sure ones the earlier win, since writers come to side issues later.
    ranked = sorted(
        passages, key=lambda each: (each.sentence.place == TITLE, -min(each.chance, 0.8))
    )
    chosen = _distinct([each for each in ranked if each.chance >= least], _REFERENCE_WORDS)
    ordered = sorted(chosen or ranked[:1], key=lambda each: each.start)
    return cut_to_fit(" ".join(as_sentence(each.text) for each in ordered))


def symptoms_among(readings: Sequence[Reading], answers: Collection[str] = ()) -> list[Passage]:
    """The sure ones and, while those say little, the next likeliest.

    Of two that say the same, the later update's is kept, since it is the fuller.
    """
    secrets = telling_words(" ".join(answers))
    alerts = [each for each in passages_of(readings, "finding") if each.topic == "alerts"]
    found = [
        each
        for each in passages_of(readings, "symptom")
        if each.edges >= _FAIR_EDGES and each.chance >= _FAINT
        if each.chance >= _CERTAIN or secrets.isdisjoint(content_words(each.text))
    ]
    sure = [each for each in found if each.chance >= _SURE and each.edges >= _CLEAN_EDGES]
    titled = [each for each in sure if each.sentence.place == TITLE]
    told = sorted({*sure} - {*titled}, key=lambda each: (-each.sentence.update, each.start))
    chosen = [*titled, *_distinct(told, _INPUT_WORDS - _size(titled))]
    spare = [p for p in found if p.chance >= (_LIKELY if p.sentence.place == TITLE else _FAINT)]
    spare.sort(key=lambda each: -each.chance)
    spare += [
        p for p in alerts if p.chance >= _FINDING and secrets.isdisjoint(content_words(p.text))
    ]
    for each in spare:
        said = " ".join(passage.text for passage in chosen)
        is_new = not {*words_of(each.text)} <= {*words_of(said)}
        if is_new and _size(chosen) < _ENOUGH_WORDS and _size([*chosen, each]) <= _INPUT_WORDS:
            chosen.append(each)
    return sorted(chosen, key=lambda each: each.start)


def input_from(symptoms: Sequence[Passage], minutes: int = 0) -> str:
    """The title's part stands on a line of its own, unless the rest says the same.

    Where the symptoms say little, how long they lasted is worth adding.
    """
    title = " ".join(_worded(p).removesuffix(".") for p in symptoms if p.sentence.place == TITLE)
    told = " ".join(_worded(each) for each in symptoms if each.sentence.place != TITLE)
    title, told = without_moments(title), without_moments(told)
    told = told if title.casefold() in told.casefold() else f"{title}\n{told}"
    if 0 < len(words_of(told)) < _ENOUGH_WORDS and minutes > 1 and not has_duration(told):
        told += f" It lasted about {spoken(minutes)}."
    return told.replace("\n ", "\n").strip()


def findings_among(readings: Sequence[Reading], told: Sequence[str]) -> list[Passage]:
    """Those that add to what is `told`, which is the symptoms and the references."""
    found = [
        passage
        for reading in readings
        for passage in passages_of([reading], "finding")
        if passage.chance >= _FINDING
        and passage.edges >= _CLEAN_EDGES
        and max(reading.chance_of("root_cause"), reading.chance_of("mitigation")) < 0.5
        and finding_from(passage).text
        and not any(repeats(text, passage.text) or repeats(passage.text, text) for text in told)
    ]
    return _distinct(found, _MOST_FINDINGS * 60)[:_MOST_FINDINGS]


def finding_from(passage: Passage) -> Finding:
    return Finding(passage.topic, without_moments(as_sentence(passage.text)))


def cut_to_fit(text: str) -> str:
    """An overlong text up to its last clause that fits."""
    words = list(re.finditer(r"[^\W_]+", text))
    if len(words) <= LONGEST_REFERENCE:
        return text
    fitting = text[: words[LONGEST_REFERENCE - 1].end()]
    clauses = fitting.rpartition(", ")[0]
    return f"{clauses if 2 * len(clauses) > len(fitting) else fitting}."


def _worded(symptom: Passage) -> str:
    text = _LONG_LIST.sub(lambda names: f"{names[1]} and other{'s' * (not names[2])}", symptom.text)
    # The encoder often leaves out "For an hour,", as it rightly does a time of day.
    opening = symptom.sentence.text[: symptom.start - symptom.sentence.start]
    lead = opening if _HOW_LONG.fullmatch(opening) else ""
    return as_sentence(f"An issue {text}" if symptom.lacks_subject else lead + text)


def _size(symptoms: Iterable[Passage]) -> int:
    return sum(len(_worded(each).split()) for each in symptoms)


def _distinct(passages: Iterable[Passage], room: int) -> list[Passage]:
    """As many as have room, without those that mostly repeat an earlier one."""
    kept, said = list[Passage](), set[str]()
    for each in passages:
        words, length = {*map(stem, words_of(each.text))}, len(_worded(each).split())
        if length <= room and 3 * len(words - said) > len(words):
            kept.append(each)
            said, room = said | words, room - length
    return kept
