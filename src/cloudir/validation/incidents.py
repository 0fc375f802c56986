"""Check each new revision; one that fails is quarantined, with the reason."""

import polars as pl

from cloudir.records import text_hash
from cloudir.store.live import Store
from cloudir.validation.suites import failing_rows, suite_text


def pending(store: Store) -> pl.DataFrame:
    with store.transaction() as session:
        return session.frame("validation.unchecked_incidents", suite_hash=_suite_hash())


def check(revisions: pl.DataFrame) -> pl.DataFrame:
    failures = failing_rows("incidents", revisions)
    reasons = ["; ".join(failures.get(row, ())) or None for row in range(len(revisions))]
    return revisions.select(
        "source",
        "incident_id",
        "revision",
        suite_hash=pl.lit(_suite_hash()),
        reason=pl.Series(reasons, dtype=pl.String),
    )


def save(store: Store, checks: pl.DataFrame) -> None:
    with store.transaction() as session:
        session.replace("checks", checks)


def _suite_hash() -> str:
    return text_hash(suite_text("incidents"))
