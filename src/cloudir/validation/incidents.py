"""Check each new revision. One that fails is quarantined, until it or the suite changes."""

from collections import Counter, defaultdict

from cloudir.errors import Problem
from cloudir.records import content_hash, text_hash
from cloudir.store.live import Store
from cloudir.validation.suites import Row, record, run_suite, suite_text

_SUITE = "incidents"
_KEY = ("source", "incident_id", "revision")


def check_incidents(store: Store) -> list[Problem]:
    suite_hash = text_hash(suite_text(_SUITE))
    with store.transaction() as session:
        rows = session.rows("validation.incidents", suite_hash=suite_hash)
    if not rows:
        return []
    results = run_suite(store.home, _SUITE, rows)
    reasons = defaultdict(list)
    for result in results:
        for row in result.failing:
            reasons[_key(row)].append(result.description)
    checks = [
        dict(zip(_KEY, key, strict=True))
        | {"suite_hash": suite_hash, "reason": "; ".join(reasons.get(key, ())) or None}
        for key in map(_key, rows)
    ]
    with store.transaction() as session:
        session.replace("checks", checks)
        record(session, _SUITE, content_hash(suite_hash, rows), len(rows), results)
    advice = 'See why with: cloudir sql "FROM quarantine"'
    return [
        Problem("validation", source, f"{count} quarantined. {advice}", failed=False)
        for source, count in Counter(source for source, *_ in reasons).items()
    ]


def _key(row: Row) -> tuple[str, ...]:
    return tuple(row[column] for column in _KEY)
