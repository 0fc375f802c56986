"""An item's input: the title and the symptoms, without whatever gives an answer away."""

import re
from collections.abc import Collection, Iterable

from cloudir.labelling.leaks import says_enough
from cloudir.labelling.moments import without_moments
from cloudir.labelling.roles import Reading, read_report
from cloudir.labelling.symptoms import COMPONENT_STATE, is_harmless, symptom_text, symptoms_in
from cloudir.labelling.wording import plain, speaks_of_response, without_long_lists, without_status
from cloudir.labelling.words import content_words, stem, words_of

_MOST_WORDS = 130
_PLAIN_TITLE = 0.1
_THAT = re.compile(
    r"\b(?:from|on|in|to) (?:that|those) (?!time|period|window|wh|\w+(?:ed|ing)\b)([a-z]+)"
)
_NOTICE = re.compile(r"We(?: are|['’]re) (?:\w+ly )?(?:seeing|experiencing|observing) ")
_SOME_SERVICES = re.compile(r"some \w+ services")
_DEPENDS_ON_CAUSE = re.compile(
    r"\A(?:This(?: \w+)??|It) (?=(?:(?:is|was|has|have|may|could|will|continued to) )*"
    r"(?:caus|result\w* in|le(?:d|ading) to|prevent|affect|impact(?:ed|ing|s)))"
)
_KIND_OF_DOCUMENT = re.compile(
    r"^\W*(?:(?:preliminary |final )?(?:post[- ]incident review(?: \(PIR\))?|RCA|PIR|post-?mortem)"
    r"|retro\w+ive|resolved|mitigated)\s*[-–—:\]]\s*| [-–—] (?:resolved|mitigated)$"
    r"|^this issue is believed .*|^(?:resolved|mitigated) |^incident on \d[\d: -]*(?:UTC)?$",
    re.IGNORECASE,
)


def input_from(report: str) -> str:
    """The input of a report that need have no reference yet, or "" if it says too little."""
    title, updates = read_report(report)
    text = compose_input(title, symptoms_in(updates))
    return text if says_enough(text) else ""


def compose_input(
    title: Reading,
    symptoms: Iterable[Reading],
    secrets: Collection[str] = (),
    causes: Collection[str] = (),
) -> str:
    """`secrets` are the stems of the answers' telling words, and `causes` all the fault's."""
    told, room = list[str](), _MOST_WORDS
    # What a title of plain symptoms names is the thing that was affected, and no secret.
    is_plain = max(roles.revealing for roles in title.roles) < _PLAIN_TITLE
    hidden = {*secrets} - content_words(title.sentence.text) if is_plain else secrets
    texts = dict.fromkeys(without_moments(symptom_text(each, hidden)) for each in symptoms)
    for text in texts:
        if 0 < (length := len(text.split())) <= room and _adds_to(told, title, text):
            told.append(text)
            room -= length
    description = _DEPENDS_ON_CAUSE.sub("An issue ", " ".join(_with_components_joined(told)))
    untold = {*secrets, *causes} - content_words(" ".join(texts))
    heading = without_moments(_title_text(title, untold if told else set()))
    is_repeated = heading.rstrip(".") in description
    return description if is_repeated else f"{heading}\n{description}".strip()


def _adds_to(told: list[str], title: Reading, sentence: str) -> bool:
    """Not if it points to something that was cut, or is a notice that only repeats the title."""
    said = " ".join([title.sentence.text, *told])
    for found in _THAT.finditer(sentence):
        if stem(found[1]) not in map(stem, words_of(f"{said} {sentence[: found.start()]}")):
            return False
    if not (told and _NOTICE.match(sentence)):
        return True
    return bool(content_words(_SOME_SERVICES.sub("", sentence)) - content_words(said))


def _with_components_joined(sentences: list[str]) -> list[str]:
    prose = [each for each in sentences if not COMPONENT_STATE.match(each)]
    states = (state for state in map(COMPONENT_STATE.match, sentences) if state and not state[2])
    named = (name for state in states for name in re.split(",? and |, ", state[1].strip()))
    names = [name for name in dict.fromkeys(named) if name not in " ".join(prose)]
    if not names:
        return prose
    listed = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
    return [
        *prose,
        without_long_lists(f"Service was {'also ' * bool(prose)}degraded for {listed}."),
    ]


def _title_text(title: Reading, secrets: set[str]) -> str:
    """The parts of a title that name neither a cause nor a part that only the answers name."""
    whole, kept, previous_end, follows_kept = title.sentence.text, "", 0, False
    for number, (start, end) in enumerate(title.sentence.clauses):
        joint, part = whole[previous_end:start], whole[start:end]
        is_continuation = number > 0 and not joint.strip(", ")
        is_safe = is_harmless(title, number, secrets) and not secrets & content_words(part)
        is_safe &= not (number and speaks_of_response(part))
        if follows_kept := is_safe and (follows_kept or not is_continuation):
            kept += f"{joint if kept else ''}{part}"
        previous_end = end
    kept = plain(without_long_lists(without_status(_KIND_OF_DOCUMENT.sub("", kept))))
    return kept if content_words(kept) or len(title.sentence.clauses) == 1 else ""
