"""Shorten a cause or a mitigation to about 100 tokens, and keep what is specific in it."""

import re
from collections.abc import Sequence

from cloudir.labelling.fields import strength
from cloudir.labelling.roles import Reading, Roles
from cloudir.labelling.symptoms import OPEN_END
from cloudir.labelling.wording import as_sentence, without_opening
from cloudir.labelling.words import content_words, words_of
from cloudir.records import Task

_MOST_WORDS = 85
LONGEST_WORDS = 100

_BLAME = re.compile(
    r"(?:(?:this|it|the \w+|this \w+) (?:was|is|were) )?(?:likely |primarily )?"
    r"(?:due to|because of|caused by|triggered by|as a result of) "
    r"|the root cause (?:of (?:the|this) \w+ )?(?:was|is) (?:due to )?(?=an? )",
    re.IGNORECASE,
)
_REFERS_BACK = re.compile(
    r"(?:This|These|That|It|They|Both|(?:By \w+ing|On \w+ing|Once|After) th(?:is|ese)),? "
    r"(?!issue|incident|outage)"
)
_LINK = re.compile(r"(?:However|Additionally|In addition|Also|Then|Finally|As a result), ")
_OWN_SUBJECT = re.compile(r"(?:until|after|when|and|but|so)? ?(?=we |our )")
_ADDED = re.compile(
    r"(?:and (?:we|are|is|will|have|has|was|the|users|customers)|but|while|we|however|which"
    r"|causing|resulting|leading|(?<=; )\w+|affecting|impacting|preventing)\b"
)
# A sentence is kept if it is at least this probable, as a share of the best one.
_WORTH_KEEPING = 0.55
_LIKELY = 0.6


def shorten(task: Task, readings: Sequence[Reading]) -> str:
    """The sentences that most surely answer the task, as many as fit, in their order."""
    texts = [_answer_in(each, task) for each in readings]
    # The fault itself comes before what followed from it, and a lead-in to a list comes last.
    weights = [
        (each.fix if task == "mitigation" else 0.7 * each.cause + 0.3 * each.explanation)
        * (0.3 if each.sentence.text.endswith(":") else 1)
        for each in readings
    ]
    least = _WORTH_KEEPING * max(weights)
    chosen, room = set[int](), _MOST_WORDS
    for number in sorted(range(len(texts)), key=lambda n: 0.15 * n / len(texts) - weights[n]):
        refers_back = number and _REFERS_BACK.match(texts[number])
        is_adjacent = readings[number].sentence.start - readings[number - 1].sentence.end < 4
        wanted = ({number - 1, number} if refers_back and is_adjacent else {number}) - chosen
        length = sum(len(words_of(texts[each])) for each in wanted)
        words = content_words(texts[number])
        is_new = 2 * len(words - content_words(" ".join(texts[n] for n in chosen))) > len(words)
        if weights[number] >= least and length <= room and (is_new or not chosen):
            chosen |= wanted
            room -= length
        elif not chosen:
            chosen, room = {number}, room - len(words_of(texts[number]))
    opening_number, *others = sorted(chosen)
    first = texts[opening_number]
    # "This was due to" would now point to another sentence than its own first half.
    rest = [_answer_in(readings[number], task, keeps_symptom=True) for number in others]
    for opening in (_LINK, _BLAME) if task == "root_cause" else (_LINK,):
        if found := opening.match(first):
            is_whole = found[0].startswith(("Due", "Because", "As a result of")) and ", " in first
            first = first if is_whole else as_sentence(first[found.end() :])
    return cut_to_fit(" ".join([first, *rest]).strip())


def as_marked(task: Task, readings: Sequence[Reading]) -> tuple[str, str]:
    """A person's sentences as a reference, and those that were cut from it for length."""
    texts = [without_opening(each.sentence.text) for each in readings]
    kept, room = set[int](), LONGEST_WORDS
    for number in sorted(range(len(texts)), key=lambda n: -strength(readings[n], task)):
        if (length := len(words_of(texts[number]))) <= room or not kept:
            kept.add(number)
            room -= length
    whole = " ".join(texts[number] for number in sorted(kept))
    reference = cut_to_fit(whole)
    cut = [whole[len(reference) :], *(text for n, text in enumerate(texts) if n not in kept)]
    return reference, " ".join(cut).strip()


def _answer_in(reading: Reading, task: Task, *, keeps_symptom: bool = False) -> str:
    """A sentence without its date, the symptom that leads up to the answer, and what trails it."""
    text, clauses, roles = reading.sentence.text, reading.sentence.clauses, reading.roles
    first, last = 0, len(clauses) - 1
    core = max(
        range(len(roles)), key=lambda n: roles[n].cause if task == "root_cause" else roles[n].fix
    )
    for number in range(last, core, -1):
        is_idle = all(_aside(each, task) >= _LIKELY for each in roles[number:])
        is_added = _ADDED.match(text, clauses[number][0]) or reading.sentence.section == "title"
        last = number - 1 if is_idle and is_added else last
    if _BLAME.match(text) and last == 1 and roles[1].symptomatic >= _LIKELY:
        last = 0 if text.startswith(("Due", "Because")) else last
    while first < min(last, core) and roles[first].symptomatic >= _LIKELY:
        first += 1
    kept = text[clauses[first][0] : clauses[last][1]]
    if first and keeps_symptom:
        kept = text[: clauses[last][1]]
    elif first and task == "root_cause" and (blame := _BLAME.match(kept)):
        kept = f"This was due to {kept[blame.end() :]}"
    elif first and task == "root_cause" and kept.startswith(("after ", "following ")):
        kept = f"This began {kept}"
    elif first:
        own = _OWN_SUBJECT.match(kept)
        kept = kept[own.end() :] if own else text[: clauses[last][1]]
    return without_opening(OPEN_END.sub("", kept) if last < len(clauses) - 1 else kept)


def _aside(roles: Roles, task: Task) -> float:
    """How probable it is that a clause adds nothing to the answer before it."""
    idle = roles.plan + roles.nothing + roles.advice
    return idle + roles.fix + roles.symptomatic if task == "root_cause" else idle


def cut_to_fit(text: str) -> str:
    """An overlong text up to its last clause that fits."""
    words = list(re.finditer(r"[^\W_]+", text))
    if len(words) <= LONGEST_WORDS:
        return text
    fitting = text[: words[LONGEST_WORDS - 1].end()]
    clauses = fitting.rpartition(", ")[0]
    return f"{clauses if 2 * len(clauses) > len(fitting) else fitting}."
