"""Find the summary and the impact, which the input is made of."""

import re
from collections.abc import Iterable

from cloudir.labelling.causes import Evidence, faults_in
from cloudir.labelling.cues.causes import BECAUSE
from cloudir.labelling.cues.symptoms import (
    ADVICE,
    AUDIENCE,
    RECOVERY,
    RESPONSE,
    SUFFERING,
    SYMPTOM,
    TROUBLE,
)
from cloudir.labelling.fixes import evidence_of_fix
from cloudir.labelling.outline import Sentence
from cloudir.labelling.reading import Reading
from cloudir.labelling.words import content_words, words_of
from cloudir.records import Field

_ENOUGH_WORDS = 35
_ENOUGH_FROM_A_WRITE_UP = 20
_SURELY = 0.6


def find_symptoms(reading: Reading, narrative: list[Sentence]) -> None:
    answers = {*reading.fields["root_cause"], *reading.fields["mitigation"]}
    summary, impact = reading.fields["summary"], reading.fields["impact"]
    is_opening = True
    for sentence in narrative:
        text = sentence.text
        is_symptom = SYMPTOM.search(text) or TROUBLE.search(text) or SUFFERING.search(text)
        is_lead = sentence is narrative[0] and (
            reading.is_write_up or sentence.section == "summary"
        )
        if ADVICE.search(text) and not is_lead:
            reading.fields["workaround"].append(sentence)
        elif sentence in answers:
            # A sentence may hold the symptom and its cause; the input keeps only the symptom.
            if is_symptom and (not summary or SUFFERING.search(text)):
                summary.append(sentence)
            is_opening = is_opening and sentence is narrative[0]
        elif sentence.section == "impact":
            impact.append(sentence)
        elif not (content_words(text) or SYMPTOM.search(text)):
            continue
        elif is_lead and not (RECOVERY.search(text) and _is_progress(text, SYMPTOM)):
            summary.append(sentence)
        elif _is_progress(text, SUFFERING) or _sounds_like_a_cause(reading, sentence):
            continue
        elif is_opening and (is_symptom or reading.is_write_up or sentence.is_bullet):
            summary.append(sentence)
        elif AUDIENCE.search(text) and (is_symptom or is_opening):
            impact.append(sentence)


def gather_symptoms(main_update: Reading, readings: list[Reading]) -> dict[Field, list[Sentence]]:
    """The main update's summary and impact, filled out from the other updates if it says little."""
    found: dict[Field, list[Sentence]] = {"summary": [], "impact": []}
    said: list[str] = []
    write_ups = [each for each in reversed(readings) if each.is_write_up]
    for reading in dict.fromkeys((main_update, *write_ups, *readings)):
        for name, sentences in found.items():
            for sentence in reading.fields[name]:
                if reading is main_update or _adds(sentence.text, said):
                    sentences.append(sentence)
                    said += words_of(_symptom_in(sentence, reading))
        is_complete = reading.is_write_up and reading is main_update
        if len(said) >= (_ENOUGH_FROM_A_WRITE_UP if is_complete else _ENOUGH_WORDS):
            break
    return found


def _is_progress(text: str, harm: re.Pattern[str]) -> bool:
    """Whether a sentence tells how the response is going before it tells of any harm."""
    news = [match.start() for cue in (RECOVERY, RESPONSE) if (match := cue.search(text))]
    if not news:
        return evidence_of_fix(text) >= Evidence.IMPLIED
    return not harm.search(text, 0, min(news))


def _sounds_like_a_cause(reading: Reading, sentence: Sentence) -> bool:
    is_possible = reading.is_write_up and reading.cause and not SUFFERING.search(sentence.text)
    return bool(is_possible) and reading.roles[sentence].cause >= _SURELY


def _symptom_in(sentence: Sentence, reading: Reading) -> str:
    """What can be counted on to survive the removal of leaks."""
    head, *blamed = BECAUSE.split(sentence.text)
    is_answer = sentence in reading.fields["root_cause"] + reading.fields["mitigation"]
    return "" if faults_in(head) or (is_answer and not blamed) else head


def _adds(sentence: str, said: Iterable[str]) -> bool:
    words = set(words_of(sentence))
    return 3 * len(words - set(said)) > len(words)
