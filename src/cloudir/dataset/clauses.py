"""Cut the cause and the fix out of a sentence or a title, and leave the symptom standing."""

import re
from collections.abc import Iterable

from cloudir.dataset.leaks import Answers
from cloudir.labelling.causes import faults_in
from cloudir.labelling.cues.causes import BECAUSE, EFFECT, PERHAPS_BECAUSE, SO
from cloudir.labelling.cues.faults import OUTSIDER, PART
from cloudir.labelling.cues.symptoms import SUFFERING, SYMPTOM, TROUBLE
from cloudir.labelling.words import content_words, informative_words, words_of

_JOINT = re.compile(
    r"([,;] (?:and |but )?| [-–—] |: | (?=which |until |\()"
    r"| (?:and|but) (?=we |engineers |was |were |is |has ))"
)
_PHRASE = re.compile(r" (?:and|with|who|that|using|via|through|across|on|in|at|for) ")
_TITLE_JOINT = re.compile(r" [-–—|] |: ")
_DANGLING = re.compile(
    r"(?:[\s,;:(–—-]|\b(?:which|that|and|but|was|were|is|are|been|has|have|being|most|likely|mainly"
    r"|primarily|an?|the|of|to|by|in|with|for|on|at|after|following|from)\b)+$",
    re.IGNORECASE,
)
_WHEN = re.compile(
    r"(?:on|at|between|from|starting|beginning)\b.{0,120}"
    r"\b(?:UTC|GMT|[PECM][SD]?T|Pacific|20\d\d)\b,? ",
    re.IGNORECASE,
)
_ONLY_A_SUBJECT = re.compile(
    r"(?<!which )(?<!that )(?<!and )\b(?:was|were|is|are|to be|has been)(?: \w+ly)? $"
)
_GAP = "…"
_FEWEST_TITLE_WORDS = 4
_NEAR = 60
_STAND_IN = "an issue"


def without_answers(sentence: str, answers: Answers) -> str:
    """The sentence as it is, or what is left of it, or nothing."""
    text = _without_blame(sentence, answers)
    if answers.leak_in(text):
        text = _without_culprit(text, answers)
    if answers.leak_in(text):
        text = _without_clauses(text, answers)
    if text == sentence:
        return sentence
    if answers.leak_in(text) or not _tells_of_trouble(text):
        return ""
    return f"{capitalised(_DANGLING.sub('', text.rstrip('.')))}."


def title_without_answers(title: str, description: str, answers: Answers) -> str:
    """A fault or a component that only the title names is taken for the cause, and is cut."""
    suspects = " ".join([answers.cause, *(fault[0] for fault in faults_in(title))])
    hidden_words = content_words(suspects) - content_words(description) if description else set()
    parts = _TITLE_JOINT.split(title)
    kept = [_title_part(part, answers, hidden_words) for part in parts]
    return title if kept == parts else " - ".join(filter(None, kept))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:] if text.partition(" ")[0].islower() else text


def shortened(text: str, most_words: int) -> str:
    """An overlong text up to its last clause that fits."""
    words = list(re.finditer(r"[^\W_]+", text))
    if len(words) <= most_words:
        return text
    fitting = text[: words[most_words - 1].end()]
    clauses = fitting.rpartition(", ")[0]
    return f"{clauses if 2 * len(clauses) > len(fitting) else fitting}."


def _title_part(part: str, answers: Answers, hidden_words: set[str]) -> str:
    cut = without_answers(part, answers)
    text = part if cut == part else cut.rstrip(".") or BECAUSE.split(part)[0].strip()
    places = answers.giveaways(text)
    named = [*PART.finditer(text), *faults_in(text)]
    places += [each.span() for each in named if content_words(each[0]) & hidden_words]
    if not places:
        return "" if answers.leak_in(text) else text
    # A long title can lose single words and still name its services and regions.
    rest = text
    for start, end in places:
        rest = rest[:start] + _GAP * (end - start) + rest[end:]
    rest = _DANGLING.sub("", re.sub(f"{_GAP}+( {_GAP}+)*", _GAP, rest).rstrip(f"{_GAP}. "))
    is_whole = _GAP not in rest and SYMPTOM.search(rest)
    is_worth_it = is_whole or len(words_of(rest)) >= _FEWEST_TITLE_WORDS
    return rest.replace(_GAP, f"[{_GAP}]") if is_worth_it and not answers.leak_in(rest) else ""


def without(text: str, places: Iterable[tuple[int, int]]) -> str:
    hidden = {at for start, end in places for at in range(max(start, 0), min(end, len(text)))}
    return "".join(letter for at, letter in enumerate(text) if at not in hidden)


def _without_blame(text: str, answers: Answers) -> str:
    """Of "pushes failed due to a full disk, affecting 5%", keep "pushes failed, affecting 5%"."""
    for link in BECAUSE.finditer(text):
        head, tail = text[: link.start()], text[link.end() :]
        effect = next((each for each in EFFECT.finditer(tail) if "ing" in each[0]), None)
        if not head or _WHEN.fullmatch(head) or head.lower() == "however, ":
            blamed, _, rest = tail.partition(", ")
            if not _is_cause(blamed):
                continue
            is_subject = re.search(r"\b(was|were|is|are|been)\b", link[0])
            return _effect(tail) if is_subject else _without_blame(head + rest, answers)
        if _is_cause(tail[: effect.start()] if effect else tail):
            if _ONLY_A_SUBJECT.search(head):
                return _effect(tail)
            kept, rest = _DANGLING.sub("", head), tail[effect.start() :] if effect else ""
            is_clean = rest and not answers.leak_in(rest) and not BECAUSE.search(rest)
            return f"{kept}, {rest}" if is_clean else kept
    return text


def _is_cause(phrase: str) -> bool:
    return bool(faults_in(phrase) or OUTSIDER.search(phrase) or informative_words(phrase))


def _effect(text: str) -> str:
    """The last consequence that the text names, with a stand-in for what led to it."""
    links = [link for link in EFFECT.finditer(text) if not text[link.end() :].startswith(" by")]
    if not links:
        return ""
    verb = links[-1][0].lower().replace("leading", "led").replace("ing", "ed")
    return f"{_STAND_IN} {verb}{text[links[-1].end() :]}"


def _without_culprit(text: str, answers: Answers) -> str:
    """ "A bad deploy caused errors" gives "An issue caused errors"; "errors after..." "errors"."""
    places = answers.giveaways(text)
    if not places:
        return text
    first, last = places[0][0], max(end for _, end in places)
    for hint in reversed(list(PERHAPS_BECAUSE.finditer(text, 0, first))):
        if SYMPTOM.search(text, 0, hint.start()) and first - hint.end() < _NEAR:
            return text[: hint.start()]
    if (link := SO.search(text, last)) and not SYMPTOM.search(text, 0, first):
        when = _WHEN.match(text, 0, first)
        verb = link[0].replace("leading", "led").replace("ing", "ed")
        return f"{when[0] if when else ''}{_STAND_IN} {verb}{text[link.end() :]}"
    return text


def _without_clauses(text: str, answers: Answers) -> str:
    """The clauses before the first that leaks or, if those say nothing, those after the last."""
    pieces = _JOINT.split(text)
    leaking = [number for number in range(0, len(pieces), 2) if answers.leak_in(pieces[number])]
    if not leaking:
        return ""
    before, after = "".join(pieces[: leaking[0]]), "".join(pieces[leaking[-1] + 2 :])
    if _tells_of_trouble(before):
        return before
    if SUFFERING.match(after) or (after := _effect(after)):
        return after
    # The leak may be only in a last phrase: "pushes timed out for customers with that provider".
    leak_start = min((start for start, _ in answers.giveaways(text)), default=0)
    cuts = [cut.start() for cut in _PHRASE.finditer(text, 0, leak_start)]
    return text[: cuts[-1]] if cuts and SYMPTOM.search(text, 0, cuts[-1]) else ""


def _tells_of_trouble(text: str) -> bool:
    undated = _WHEN.sub("", text)
    is_about_something = informative_words(undated) or SUFFERING.search(undated)
    return bool(
        is_about_something
        and (SYMPTOM.search(text) or TROUBLE.search(text) or SUFFERING.search(text))
    )
