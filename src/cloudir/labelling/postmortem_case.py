"""The input and the references of a team's own postmortem.

Its title and summary tell the whole story. So the input is put together from the parts of
sentences that say what was seen, and leaves out any that shares telling words with the cause.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from cloudir.labelling import postmortem_wording as wording
from cloudir.labelling.excerpts import case_of
from cloudir.labelling.leaks import TOO_LITTLE, is_usable, objection_to, says_enough
from cloudir.labelling.moments import without_moments
from cloudir.labelling.postmortems import (
    DESCRIBING,
    best_of,
    effect_in,
    explains,
    says_more,
    symptoms_in,
)
from cloudir.labelling.references import cut_to_fit
from cloudir.labelling.statements import Statement, statements_in
from cloudir.labelling.wording import as_sentence, plain
from cloudir.labelling.words import content_words, stem, words_of
from cloudir.records import TASKS, Case, Field, Task

# A timeline adds to the input only until it has enough words.
_MOST_WORDS, _ENOUGH_WORDS = 150, 40
_FEWEST_TERMS, _SHORT_REPORT = 5, 80
_USERS = re.compile(r"(?i)(?:\w+ ){0,2}(?:users?|customers?)\b")
_UNAIDED = re.compile(r"(?i)without (?:\w+ )?intervention|(?:on its own|by itself)\.$")
_TITLE_CLUTTER = re.compile(
    r"(?i)\b(?:incident(?: report| on| date)?|post[- ]?mortem(?: of| for)?|rca)\b:?"
    r"|\(?\b\d+[-/.]\d+[-/.]\d+\)?|\(?\b(?:on )?(?:\d\d? )?"
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* (?:\d\d?\w{0,2},? )?\d{4}\)?"
)


def postmortem_case(report: str, texts: Mapping[Field, str]) -> Case:
    """Each reference is the best sentences of the label's text."""
    statements, title = statements_in(report), report.partition("\n")[0]
    causes, fixes = (_answer(statements, texts.get(task, ""), task) for task in TASKS)
    fixes = [each for each in fixes if each not in causes or _is_fix(each.text)]
    cause = _Cause(causes)
    dated = f"{_safe_title(title, cause)}\n{_description(statements, cause)}".strip()
    answers = {
        task: cut_to_fit(" ".join(_beyond(dated, each.text) for each in answer))
        for task, answer in zip(TASKS, (causes, fixes), strict=True)
    }
    told = without_moments(dated)
    # A long report that gives only a few words has symptoms that were not found.
    is_thin = len(content_words(told)) < _FEWEST_TERMS and len(words_of(report)) > _SHORT_REPORT
    return case_of(told, answers, lambda _, text: TOO_LITTLE if is_thin else _objection(told, text))


def _objection(input_text: str, reference: str) -> str | None:
    """The input has been screened, and one word in common is then a name or a coincidence."""
    shared = content_words(input_text) & content_words(reference)
    is_fair = len(shared) == 1 and is_usable(input_text, reference) and says_enough(input_text)
    return None if is_fair else objection_to(input_text, reference)


def _answer(statements: Sequence[Statement], text: str, task: Task) -> list[Statement]:
    found = [each for each in statements if each.text in text]
    found = found or list(statements_in(f"\n## {task.replace('_', ' ')}\n{text}"))
    announced = [each for each in found if each.place == task]
    chosen = best_of([each for each in announced or found if _may_answer(each, task)], task)
    is_story = task == "mitigation" and len(found) > 1 and not any(s.is_action for s in chosen)
    return [] if is_story else chosen


def _may_answer(statement: Statement, task: Task) -> bool:
    """A "Root cause" may only say that it is unknown, and a "Resolution" only give the cause."""
    text = statement.text
    if task == "root_cause":
        return not wording.UNKNOWN.search(text) or bool(wording.FAULT.search(text))
    is_blamed = any(map(wording.BLAMES_PREVIOUS.match, (text, statement.following)))
    is_fault = wording.FAULT.search(text) and re.match(r"(?:The|An?) ", text)
    is_cause = wording.NAMES_CAUSE.search(text) or (explains(text) and wording.FAILURE.search(text))
    if _UNAIDED.search(text):
        return False
    is_own_step = wording.OWN_ACTION.match(text) and not wording.FINDING.search(text)
    return bool(_is_fix(text) or is_own_step) or not (
        is_blamed or is_cause or (is_fault and not wording.CHANGE.search(text))
    )


def _is_fix(text: str) -> bool:
    return bool(wording.NAMES_FIX.search(text) or wording.REMEDY.search(text))


def _beyond(input_text: str, sentence: str) -> str:
    """Of "Logins failed due to a full disk", the reason, if the input has the rest."""
    reason = wording.REASON_FOLLOWS.search(sentence)
    is_whole = reason and not reason.start() and ", " in sentence  # as in "Due to that, it failed"
    if reason and not is_whole and sentence[1 : reason.start()].rstrip(", ") in input_text:
        sentence = f"This was {reason[0].lower()}{sentence[reason.end() :]}"
    return as_sentence(plain(sentence).strip(" -–—@~"))


class _Cause:
    """The wording of a cause, without the effects that its sentences also name."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        reasons = [_reason_in(each.text) for each in statements]
        self.words = content_words(" ".join(reasons))
        self._all_words = content_words(" ".join(each.text for each in statements))
        self._pairs = {pair for reason in reasons for pair in _pairs(reason)}

    def shows_in(self, text: str, most_shared: int = 2, *, is_witnessed: bool = False) -> bool:
        """A symptom and its cause share a name or two, and what users saw may share a phrase."""
        words = content_words(text)
        changes, parts = (
            content_words(" ".join(table.findall(text)))
            for table in (wording.CHANGE, wording.MECHANISM)
        )
        shares_phrase = changes & self.words or _pairs(text) & self._pairs
        return bool(
            (shares_phrase and not is_witnessed)
            or parts & self._all_words
            or len(words & self.words) > most_shared + len(words) / 5
        )


def _reason_in(text: str) -> str:
    effect = effect_in(text)[1]
    return text.replace(effect, " ") if explains(text) and effect else text


def _pairs(text: str) -> set[tuple[str, str]]:
    meaningful = content_words(text)
    return {pair for pair in pairwise(map(stem, words_of(text))) if meaningful.issuperset(pair)}


def _description(statements: Sequence[Statement], cause: _Cause) -> str:
    told: list[str] = []
    said: set[str] = set()
    length = 0
    for statement, parts in symptoms_in(statements):
        is_witnessed = statement.place in ("impact", "diagnosis") or bool(
            wording.WITNESS.match(statement.text) or _USERS.match(statement.text)
        )
        text = next((t for t in parts if not cause.shows_in(t, is_witnessed=is_witnessed)), "")
        words, size = content_words(text), len(text.split())
        is_described = statement.place in DESCRIBING
        has_room = length + size <= _MOST_WORDS and (is_described or length < _ENOUGH_WORDS)
        is_new = 3 * len(words - said) > len(words) or not words
        is_useful = is_new and (_has_subject(text) or statement.place == "impact")
        if text and has_room and is_useful:
            told.append(as_sentence(text))
            said, length = said | words, length + size
    return " ".join(told)


def _has_subject(text: str) -> bool:
    """Unlike "An issue caused the outage"."""
    return bool(content_words(wording.FAILURE.sub("", text)))


def _safe_title(title: str, cause: _Cause) -> str:
    """Teams often name a report after its cause, so a title must show that it is harmless."""
    verb, text = effect_in(_TITLE_CLUTTER.sub("", title).strip(" -–—:,."))
    if says_more(text) or wording.CHANGE.search(text) or not _has_subject(text):
        return ""
    if wording.FAILURE.search(text) and not wording.REFERS_BACK.match(text):
        is_safe = not cause.shows_in(text, most_shared=1)
    else:
        may_tell = content_words(text) & cause.words or wording.MECHANISM.search(text)
        is_safe = not (may_tell or verb) and " " in text
    return as_sentence(text).removesuffix(".") if is_safe else ""
