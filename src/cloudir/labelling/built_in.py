"""Give a crawled incident the case that ships for it, which then costs nothing to write."""

import zlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from cloudir import core
from cloudir.labelling import storage
from cloudir.labelling.storage import MainPost, Unwritten
from cloudir.labelling.words import words_of
from cloudir.records import TASKS, Case, Finding, Label, Reference, Span
from cloudir.store.live import Store
from cloudir.text.sentences import sentence_bounds

# A live page is not the recording byte for byte, so a sentence is known by a few hashes of its
# runs of three words, of which one may be missing.
_HASHES = 3
_LEAST_SHARE_FOUND = 0.75
_FEWEST_NEW_WORDS = 5
_NONE = Reference("", f"It was read for {core.NAME}, and gave no case.")


def label_pending(store: Store, is_on: bool) -> None:
    if not is_on:
        store.execute("labelling.withdraw_built_in", author=core.NAME)
        return
    version = core.manifest()["content_hash"][:12]
    keys = [f"{each['source']}/{post}" for each in core.fingerprints() for post in each["posts"]]
    posts = store.records(
        Unwritten, "labelling.built_in", keys=keys, version=version, author=core.NAME
    )
    labels, known = [], _known() if posts else {}
    for post in posts:
        read, case = known[post.source, post.incident_id]
        spans = _passages_in(post.report, read["passages"])
        added = len(words_of(post.report)) - read["words"]
        # What the vendor has added may hold an answer that only a configured labeller finds.
        has_grown = added >= _FEWEST_NEW_WORDS
        is_outdated = has_grown and (post.is_written or _has_gained(post, case, spans, added))
        if spans and not is_outdated:
            labels.append(post.label(core.NAME, version, case, spans, is_pinned=not has_grown))
    storage.save(store, labels)


def stand_ins(posts: Sequence[MainPost], version: str) -> dict[MainPost, Label]:
    """The default labels of the reports that are as the release's writers read them.

    Those writers are the better readers, so the encoder is spared years of incidents.
    """
    if not (public := [post for post in posts if not post.is_private]):
        return {}
    labels, known, words_without_case = {}, _known(), core.words_without_case()
    for post in public:
        key, words = (post.source, post.incident_id), len(words_of(post.report))
        if key in words_without_case and abs(words - words_without_case[key]) < _FEWEST_NEW_WORDS:
            labels[post] = post.default_label(version, Case("", (), _NONE, _NONE), (), confidence=1)
        elif key in known and words < known[key][0]["words"] + _FEWEST_NEW_WORDS:
            read, case = known[key]
            if spans := _passages_in(post.report, read["passages"]):
                for field, fingerprints in read.get("other_fields", {}).items():
                    spans += _passages_in(post.report, {field: fingerprints})
                labels[post] = post.default_label(version, case, spans, confidence=1)
    return labels


def _known() -> dict[tuple[str, str], tuple[dict[str, Any], Case]]:
    """The fingerprints and the case of each post that has one."""
    cases = {(each["source"], each["incident_id"]): _case(each) for each in core.cases()}
    return {
        (read["source"], post): (read, cases[read["source"], read["incident_id"]])
        for read in core.fingerprints()
        for post in read["posts"]
    }


def fingerprint(sentence: str) -> str:
    return " ".join(sorted(_hashes(sentence))[:_HASHES])


def _hashes(sentence: str) -> set[str]:
    words = words_of(sentence)
    runs = (" ".join(words[start : start + 3]) for start in range(max(1, len(words) - 2)))
    return {f"{zlib.crc32(run.encode()):08x}" for run in runs}


@lru_cache(maxsize=1)
def _hashed_sentences(report: str) -> dict[tuple[int, int], set[str]]:
    return {bounds: _hashes(report[slice(*bounds)]) for bounds in sentence_bounds(report)}


def _passages_in(report: str, passages: Mapping[Any, list[str]]) -> tuple[Span, ...]:
    """None at all if the report has not yet reached the update that the case was written from."""
    sentences = _hashed_sentences(report)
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
