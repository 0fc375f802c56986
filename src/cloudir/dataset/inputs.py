"""An item's input: the title and the symptoms, without whatever gives an answer away."""

import re
from collections.abc import Collection, Iterable

from cloudir.dataset.wording import as_sentence, plain
from cloudir.labelling.roles import Reading, read_report
from cloudir.labelling.symptoms import is_harmless, symptom_text, symptoms_in
from cloudir.labelling.words import content_words, words_of

_MOST_WORDS = 200
_FEWEST_WORDS = 8
_KIND_OF_DOCUMENT = re.compile(
    r"^\W*(?:(?:preliminary |final )?(?:post[- ]incident review(?: \(PIR\))?|RCA|PIR|post-?mortem)"
    r"|retroactive|resolved|mitigated)\s*[-–—:\]]\s*| [-–—] (?:resolved|mitigated)$",
    re.IGNORECASE,
)
# Six or more names in a row, of which the first three are kept.
_NAME = r"[A-Za-z][\w/()-]*(?: [A-Z(\d][\w/()-]*){0,4}"
_LONG_LIST = re.compile(
    rf"((?:, {_NAME}){{2}})(?:, {_NAME}){{3,}},?(?: (?:and/or|and|or) {_NAME})?"
)


def input_from(report: str) -> str:
    """The input of a report that need have no reference yet, or "" if it says too little."""
    title, updates = read_report(report)
    text = compose_input(title, symptoms_in(updates))
    return text if says_enough(text) else ""


def compose_input(
    title: Reading, symptoms: Iterable[Reading], secrets: Collection[str] = ()
) -> str:
    """`secrets` are the stems of the references' telling words."""
    told, room = {}, _MOST_WORDS
    for each in symptoms:
        text = as_sentence(_LONG_LIST.sub(r"\1 and others", symptom_text(each, secrets)))
        if text and (length := len(text.split())) <= room and text not in told:
            told[text] = each
            room -= length
    description = " ".join(told)
    hidden = set(secrets) - content_words(description) if description else set()
    return f"{_title_text(title, hidden)}\n{description}".strip()


def says_enough(input_text: str) -> bool:
    return len(words_of(input_text)) >= _FEWEST_WORDS and bool(content_words(input_text))


def _title_text(title: Reading, secrets: set[str]) -> str:
    """The parts of a title that name neither a cause nor a part that only the answers name."""
    whole, kept, previous_end = title.sentence.text, "", 0
    for number, (start, end) in enumerate(title.sentence.clauses):
        joint, part = whole[previous_end:start], whole[start:end]
        is_continuation = number > 0 and not joint.strip(", ")
        follows_kept = kept.endswith(whole[:previous_end][-8:])
        is_safe = is_harmless(title, number, secrets) and not secrets & content_words(part)
        if is_safe and (follows_kept or not is_continuation):
            kept += f"{joint if kept else ''}{part}"
        previous_end = end
    return plain(_LONG_LIST.sub(r"\1 and others", _KIND_OF_DOCUMENT.sub("", kept)))
