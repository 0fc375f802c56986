"""Turn the passages of a report into the parts of a case."""

import re
from collections.abc import Iterable, Sequence

from cloudir.labelling.leaks import repeats
from cloudir.labelling.moments import has_duration, spoken, without_moments
from cloudir.labelling.outline import TITLE
from cloudir.labelling.roles import Passage, Reading, Role
from cloudir.labelling.words import as_sentence, stem, words_of
from cloudir.records import Finding

LONGEST_REFERENCE, ENOUGH_WORDS = 100, 15
_REFERENCE_WORDS, _INPUT_WORDS, _MOST_FINDINGS = 85, 130, 10
# A wrong symptom leaks or is noise, and one that is left out costs little.
_LIKELY, _SURE, _FINDING, _CLEAN_EDGES = 0.4, 0.84, 0.6, 0.3
# A reference's further passages need this chance of fitting.
_WORTH_KEEPING = 0.6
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
    # Among the sure ones the earlier win, since writers come to side issues later.
    ranked = sorted(passages, key=lambda p: (p.sentence.place == TITLE, -min(p.answers, 0.8)))
    best = max(passages, key=lambda each: each.answers)
    kept = [each for each in ranked if each is best or each.chance >= _WORTH_KEEPING]
    chosen = distinct(kept, _REFERENCE_WORDS) or kept[:1]
    ordered = sorted(chosen, key=lambda each: each.start)
    return cut_to_fit(" ".join(map(worded, ordered)))


def symptoms_among(checked: Sequence[Passage]) -> list[Passage]:
    """The sure ones and, while those say little, the next likeliest.

    Of two that say the same, the later update's is kept, since it is the fuller.
    """
    found = [each for each in checked if each.role == "symptom" and each.chance >= _LIKELY]
    sure = [each for each in found if each.chance >= _SURE]
    titled = [each for each in sure if each.sentence.place == TITLE]
    told = sorted({*sure} - {*titled}, key=lambda each: (-each.sentence.update, each.start))
    chosen = [*titled, *distinct(told, _INPUT_WORDS - _size(titled))]
    for each in sorted(found, key=lambda each: -each.chance):
        said = " ".join(passage.text for passage in chosen)
        is_new = not {*words_of(each.text)} <= {*words_of(said)}
        if is_new and _size(chosen) < ENOUGH_WORDS and _size([*chosen, each]) <= _INPUT_WORDS:
            chosen.append(each)
    return sorted(chosen, key=lambda each: each.start)


def without_effect(answer: Passage, symptoms: Iterable[Passage]) -> Passage:
    """Only the subject of "A bad deploy caused pushes to fail", if most of it is in the input."""
    for each in symptoms:
        is_its_end = each.lacks_subject and answer.start < each.start < answer.end <= each.end
        if is_its_end and repeats(each.text, answer.text):
            subject = answer.text[: each.start - answer.start]
            return answer._replace(text=re.sub(r",? (?:that |which )?$", "", subject))
    return answer


def input_from(symptoms: Sequence[Passage], minutes: int = 0) -> str:
    """The title's part stands on a line of its own, unless the rest says the same.

    Where the symptoms say little, how long they lasted is worth adding.
    """
    title = " ".join(worded(p).removesuffix(".") for p in symptoms if p.sentence.place == TITLE)
    told = " ".join(worded(each) for each in symptoms if each.sentence.place != TITLE)
    title, told = without_moments(title), without_moments(told)
    told = told if title.casefold() in told.casefold() else f"{title}\n{told}"
    if 0 < len(words_of(told)) < ENOUGH_WORDS and minutes > 1 and not has_duration(told):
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
    return distinct(found, _MOST_FINDINGS * 60)[:_MOST_FINDINGS]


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


def worded(passage: Passage) -> str:
    """As a case has it. A symptom that only said when is empty."""
    if passage.role != "symptom":
        return as_sentence(passage.text)
    text = _LONG_LIST.sub(lambda names: f"{names[1]} and other{'s' * (not names[2])}", passage.text)
    text = as_sentence(f"An issue {text}" if passage.lacks_subject else text)
    return without_moments(text.removesuffix(".") if passage.sentence.place == TITLE else text)


def _size(symptoms: Iterable[Passage]) -> int:
    return sum(len(worded(each).split()) for each in symptoms)


def distinct(passages: Iterable[Passage], room: int) -> list[Passage]:
    """As many as have room, without those that mostly repeat an earlier one."""
    kept, said = list[Passage](), set[str]()
    for each in passages:
        words, length = {*map(stem, words_of(each.text))}, len(worded(each).split())
        if length <= room and 3 * len(words - said) > len(words):
            kept.append(each)
            said, room = said | words, room - length
    return kept
