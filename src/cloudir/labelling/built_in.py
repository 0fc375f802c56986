"""Give a crawled incident the case that ships for it, which then costs nothing to write."""

import zlib
from collections.abc import Mapping
from typing import Any

from cloudir import core
from cloudir.labelling import storage
from cloudir.labelling.storage import Unwritten
from cloudir.labelling.words import words_of
from cloudir.records import TASKS, Case, Finding, Reference, Span
from cloudir.store.live import Store
from cloudir.text.sentences import sentence_bounds

# A live page is not the recording byte for byte, so a sentence is known by a few hashes of its
# runs of three words, of which one may be missing.
_HASHES = 3
_LEAST_SHARE_FOUND = 0.75
_FEWEST_NEW_WORDS = 5


def label_pending(store: Store, is_on: bool) -> None:
    if not is_on:
        store.execute("labelling.withdraw_built_in", author=core.NAME)
        return
    version = core.manifest()["content_hash"][:12]
    known = {(each["source"], post): each for each in core.fingerprints() for post in each["posts"]}
    keys = [f"{source}/{post}" for source, post in known]
    posts = store.records(
        Unwritten, "labelling.built_in", keys=keys, version=version, author=core.NAME
    )
    cases = {(each["source"], each["incident_id"]): each for each in core.cases()} if posts else {}
    labels = []
    for post in posts:
        read = known[post.source, post.incident_id]
        spans = _passages_in(post.report, read["passages"])
        case = _case(cases[post.source, read["incident_id"]])
        added = len(words_of(post.report)) - read["words"]
        # What the vendor has added may hold an answer that only a configured labeller finds.
        has_grown = added >= _FEWEST_NEW_WORDS
        is_outdated = has_grown and (post.is_written or _has_gained(post, case, spans, added))
        if spans and not is_outdated:
            labels.append(post.label(core.NAME, version, case, spans, is_pinned=not has_grown))
    storage.save(store, labels)


def fingerprint(sentence: str) -> str:
    return " ".join(sorted(_hashes(sentence))[:_HASHES])


def _hashes(sentence: str) -> set[str]:
    words = words_of(sentence)
    runs = (" ".join(words[start : start + 3]) for start in range(max(1, len(words) - 2)))
    return {f"{zlib.crc32(run.encode()):08x}" for run in runs}


def _passages_in(report: str, passages: Mapping[Any, list[str]]) -> tuple[Span, ...]:
    """None at all if the report has not yet reached the update that the case was written from."""
    sentences = {bounds: _hashes(report[slice(*bounds)]) for bounds in sentence_bounds(report)}
    spans: list[Span] = []
    for field, fingerprints in passages.items():
        for number, wanted in enumerate(map(str.split, fingerprints), start=1):
            shared, bounds = max(
                (len(held.intersection(wanted)), at) for at, held in sentences.items()
            )
            if shared >= max(1, len(wanted) - 1):
                spans.append(Span(field, *bounds))
            elif number == len(fingerprints):
                return ()
    if len(spans) < _LEAST_SHARE_FOUND * sum(map(len, passages.values())):
        return ()
    return tuple(sorted(set(spans), key=lambda span: (span.start, span.field)))


def _has_gained(post: Unwritten, case: Case, passages: tuple[Span, ...], added: int) -> bool:
    """Whether the default labeller finds an answer in the last `added` words.

    To replace an answer of the case's, it must be sure of its own.
    """
    known = {span.start for span in passages}
    tasks = [task for task, own in case.references.items() if task in post.answered or not own.text]
    return any(
        span.field in tasks
        and span.start not in known
        and len(words_of(post.report[span.end :])) < added
        for span in post.spans
    )


def _case(row: Mapping[str, Any]) -> Case:
    cause, fix = (Reference(row[task]) if row[task] else Reference.missing(task) for task in TASKS)
    findings = tuple(Finding(**each) for each in row["findings"])
    return Case(row["symptoms"], findings, cause, fix, row["failure_type"])
