"""The labeller's second look: a report's likeliest passages, read side by side.

Only beside the cause can one tell that a symptom hints at it, or that a step was not the fix.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from cloudir.labelling import quoting, roles
from cloudir.labelling.outline import TITLE, Sentence
from cloudir.labelling.roles import Passage, Reading, Role
from cloudir.records import TASKS, Task
from cloudir.text.sentences import sentences_of

# What has less than this chance is neither drafted as an answer nor marked as a field.
POSSIBLE = 0.25
# The most passages and words that a draft has of each role.
_ROOM: dict[Role, tuple[int, int]] = {
    "root_cause": (6, 140), "mitigation": (5, 80), "symptom": (13, 170),
}  # fmt: skip
_FAINT, _RAGGED, _ALERT, _CLEAR = 0.01, 0.02, 0.3, 0.6
_UNREAD = {"fits": 0.0, "answers": 0.0}
DRAFT_TOKENS, _FIRST_SAY = 640, 0.3


def checked(readings: Sequence[Reading], given: Mapping[Task, str] | None = None) -> list[Passage]:
    """The draft, with each passage's chance of fitting. People's answers stand in for its own."""
    draft = [each for each in draft_of(readings) if not given or each.role == "symptom"]
    if not draft:
        return []
    texts: list[tuple[Role, str]] = [
        (task, sentence) for task, text in (given or {}).items() for sentence in sentences_of(text)
    ]
    texts += [(each.role, quoting.worded(each)) for each in draft]
    title = "".join(each.sentence.text for each in readings if each.sentence.place == TITLE)
    return [*map(_judged, draft, second_look(title, texts)[-len(draft) :])]


def second_look(title: str, texts: Sequence[tuple[Role, str]]) -> list[dict[str, float]]:
    """Each text's chances."""
    lines = lines_of(title, texts)
    read = {each.sentence: each.chances for each in roles.read_sentences(lines, DRAFT_TOKENS)}
    return [read.get(line, _UNREAD) for line in lines[1:]]


def _judged(passage: Passage, second: Mapping[str, float]) -> Passage:
    fits, answers = (_blended(passage.chance, second[head]) for head in ("fits", "answers"))
    return passage._replace(chance=fits, answers=answers)


def _blended(first: float, second: float) -> float:
    """A weighted mean of log odds. The first reading counts, since it saw the whole report."""
    yes = math.pow(first, _FIRST_SAY) * math.pow(second, 1 - _FIRST_SAY)
    no = math.pow(1 - first, _FIRST_SAY) * math.pow(1 - second, 1 - _FIRST_SAY)
    return yes / (yes + no)


def account_of(readings: Sequence[Reading], task: Task) -> list[Reading]:
    """The last full update of those that surely answer a task, or else of the likeliest.

    The title counts only if it is surer than all of them.
    """
    least = max(POSSIBLE, min(_CLEAR, _chance(readings, task)))
    updates = [[*update] for _, update in groupby(readings, lambda each: each.sentence.update)]
    answering = [update for update in updates if _chance(update, task) >= least]
    lengths = [sum(len(each.sentence.text) for each in update) for update in answering]
    full = [each for each, n in zip(answering, lengths, strict=True) if 2 * n >= max(lengths)]
    return full[-1] if full else []


def _chance(readings: Sequence[Reading], task: Task) -> float:
    return max((each.chance_of(task) for each in readings), default=0)


def draft_of(readings: Sequence[Reading]) -> list[Passage]:
    """More passages than a case will keep. An alert may stand for a symptom."""
    found = {task: quoting.passages_of(account_of(readings, task), task) for task in TASKS}
    alerts = [
        each._replace(role="symptom", chance=_FAINT)
        for each in quoting.passages_of(readings, "finding")
        if each.topic == "alerts" and each.chance >= _ALERT
    ]
    symptoms = quoting.passages_of(readings, "symptom") + alerts
    return [
        *(each for task in TASKS for each in _likeliest(found[task], *_ROOM[task])),
        *_likeliest([each for each in symptoms if each.edges >= _RAGGED], *_ROOM["symptom"]),
    ]


def lines_of(title: str, texts: Iterable[tuple[Role, str]]) -> tuple[Sentence, ...]:
    """A draft as the encoder reads it: the title, and then each text under its role."""
    lines = (Sentence(n, text, f"draft {role}") for n, (role, text) in enumerate(texts, start=1))
    return Sentence(0, title, TITLE), *lines


def _likeliest(passages: Sequence[Passage], most: int, room: int) -> list[Passage]:
    """Those that say something new come first. Of two updates, the later is the fuller."""
    texts = {each: quoting.worded(each) for each in passages if each.chance >= _FAINT}
    ranked = sorted(
        filter(texts.get, texts),
        key=lambda p: (p.sentence.place != TITLE, -min(p.chance, 0.8), -p.sentence.update, p.start),
    )
    titled = [each for each in ranked if each.sentence.place == TITLE]
    fresh = titled + quoting.distinct(ranked[len(titled) :], room)
    kept: dict[str, Passage] = {}
    for each in fresh + ranked:
        text = texts[each]
        if text not in kept and (not kept or len(text.split()) <= room) and len(kept) < most:
            kept[text] = each
            room -= len(text.split())
    return sorted(kept.values(), key=lambda each: each.start)
