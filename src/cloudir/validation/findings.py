"""Check the sources, the items or the scores as a whole, if they changed since the last check."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

from cloudir.errors import Problem
from cloudir.records import content_hash
from cloudir.store.live import Store
from cloudir.validation.suites import Result, record, run_suite, suite_text

_NAMED_AT_MOST = 15


def check(store: Store, suite: Literal["sources", "items", "scores"]) -> list[Problem]:
    """What is wrong now. How vendors post is only a warning; a bad item or score is a failure."""
    with store.transaction() as session:
        rows = session.rows(f"validation.{suite}")
        [last_hash] = session.values("validation.last_hash", suite=suite)
        findings = session.rows("validation.findings", suite=suite)
    data_hash = content_hash(suite_text(suite), rows)
    if data_hash != last_hash and (rows or last_hash):
        results = (
            run_suite(store.home, suite, rows) if rows else [Result("Nothing to check", {}, [])]
        )
        findings = [finding for result in results for finding in _findings(result)]
        with store.transaction() as session:
            session.execute("validation.forget_findings", suite=suite)
            session.append("findings", [finding | {"suite": suite} for finding in findings])
            record(session, suite, data_hash, len(rows), results)
    return [
        Problem(each["kind"], each["source"], each["message"], failed=suite != "sources")
        for each in findings
    ]


def _findings(result: Result) -> Iterator[dict[str, str]]:
    """One for each source, in the words of the expectation's `meta`."""
    subjects = defaultdict(list)
    for row in result.failing:
        subjects[row["source"]].append(result.meta["subject"].format_map(row))
    for source, repeated in subjects.items():
        named = list(dict.fromkeys(repeated))
        if len(named) > _NAMED_AT_MOST:
            named[_NAMED_AT_MOST:] = [f"and {len(named) - _NAMED_AT_MOST} more"]
        message = f"{'; '.join(named)}. {result.meta['advice']}."
        yield {"source": source, "kind": result.meta.get("kind", "validation"), "message": message}
