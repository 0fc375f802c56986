"""Validate new incidents, sources, items and scores, and store the results."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from operator import itemgetter
from typing import Literal

from cloudir.errors import Problem
from cloudir.records import content_hash, text_hash
from cloudir.store.live import Store
from cloudir.validation.language import is_english
from cloudir.validation.suites import ExpectationResult, record, run_suite, suite_text

_KEY = ("source", "incident_id", "revision")
_key = itemgetter(*_KEY)
_NAMED_AT_MOST = 15


def check_incidents(store: Store) -> list[Problem]:
    """Check each new revision. One that fails is quarantined, until it or the suite changes."""
    suite_hash = text_hash(suite_text("incidents"))
    rows = store.rows("validation.incidents", suite_hash=suite_hash)
    if not rows:
        return []
    in_english = {_key(row): is_english(row.pop("report")) for row in rows}
    results = run_suite(store.home, "incidents", rows)
    reasons = defaultdict(list)
    for result in results:
        for row in result.failing:
            reasons[_key(row)].append(result.description)
    checks = [
        dict(zip(_KEY, key, strict=True))
        | {"suite_hash": suite_hash, "reason": "; ".join(reasons.get(key, ())) or None}
        | {"is_english": in_english[key]}
        for key in map(_key, rows)
    ]
    with store.transaction() as session:
        session.replace("checks", checks)
        record(session, "incidents", content_hash(suite_hash, rows), len(rows), results)
    advice = 'See why with: cloudir sql "FROM quarantine"'
    return [
        Problem("validation", source, f"{count} quarantined. {advice}", failed=False)
        for source, count in Counter(source for source, *_ in reasons).items()
    ]


def check(store: Store, suite: Literal["sources", "items", "scores"]) -> list[Problem]:
    """Run the suite if its rows changed. A source's findings are warnings, the others failures."""
    with store.transaction() as session:
        rows = session.rows(f"validation.{suite}")
        [last_hash] = session.values("validation.last_hash", suite=suite)
        findings = session.rows("validation.findings", suite=suite)
    data_hash = content_hash(suite_text(suite), rows)
    if data_hash != last_hash and (rows or last_hash):
        results = (
            run_suite(store.home, suite, rows)
            if rows
            else [ExpectationResult("Nothing to check", {}, [])]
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


def _findings(result: ExpectationResult) -> Iterator[dict[str, str]]:
    """A message for each source with failing rows, worded by the expectation's `meta`."""
    subjects = defaultdict(list)
    for row in result.failing:
        subjects[row["source"]].append(result.meta["subject"].format_map(row))
    for source, repeated in subjects.items():
        named = list(dict.fromkeys(repeated))
        if len(named) > _NAMED_AT_MOST:
            named[_NAMED_AT_MOST:] = [f"and {len(named) - _NAMED_AT_MOST} more"]
        message = f"{'; '.join(named)}. {result.meta['advice']}."
        yield {"source": source, "kind": result.meta.get("kind", "validation"), "message": message}


def release_blockers(store: Store) -> list[str]:
    """Why the data cannot be released. Items are checked again, as people may have edited them."""
    problems = check(store, "items")
    with store.transaction() as session:
        private = session.values("validation.private_sources")
        unchecked = session.values("validation.unchecked_sources")
    reasons = [(problem.subject, problem.message) for problem in problems]
    reasons += [
        (source, "some reports are not validated yet. Run cloudir crawl to its end.")
        for source in unchecked
    ]
    return [f"{source}: {reason}" for source, reason in reasons if source not in private]
