"""What is newest goes by the order of storing, also after the clock was ahead."""

from datetime import UTC, datetime, timedelta

import pytest

from cloudir.store.appends import append_labels
from cloudir.store.backups import back_up, backups_in
from cloudir.store.engine import run
from cloudir.store.session import _ORDERED_BY
from tests.support.accounts import typed

NEXT_YEAR = datetime.now(UTC) + timedelta(days=365)


@pytest.fixture
def fast_clock(store):
    """All that is stored was stored by a clock a year ahead, which has since been corrected."""

    def move():
        with store.transaction() as session:
            for table, column in (_ORDERED_BY | {"home": "clock"}).items():
                later = f"{column} = {column} + INTERVAL 365 DAY"
                run(session.connection, f"UPDATE internal.{table} SET {later}")

    return move


def test_a_correction_is_in_force(crawled, store, sql, fast_clock):
    for cause in ("A disk was full.", "A lease had expired.", "A disk was full."):
        with store.transaction() as session:
            label = typed("quillforge", "qf17", "consensus", root_cause=cause)
            append_labels(session, [label])
        newest = "SELECT label_id FROM internal.best_labels WHERE incident_id = 'qf17'"
        assert sql(newest) == [(label.label_id,)]
        fast_clock()


def test_the_last_crawl_is_the_one_stored_last(crawled, store, sql):
    [(site,)] = sql("SELECT sites[1] FROM internal.sources WHERE source = 'orvane'")
    crawl = {"source": "orvane", "site": site}
    store.append("crawls", [crawl | {"crawled_at": NEXT_YEAR, "error": "It is down."}])
    store.append("crawls", [crawl])
    health = "SELECT state, last_crawl <= now() FROM source_health WHERE source = 'orvane'"
    assert sql(health) == [("ok", True)]


def test_a_refresh_of_next_year_neither_stands_for_later_ones_nor_hides_their_failure(store):
    tonight = datetime.now(UTC)
    store.append("refreshes", [{"started_at": NEXT_YEAR, "finished_at": NEXT_YEAR, "failures": 0}])
    assert store.values("refreshes.last_started") == [None]
    store.append("refreshes", [{"started_at": tonight, "failures": 1}])
    assert store.rows("status.refreshes", overdue_hours=36)[0]["last_failures"] == 1


def test_a_backup_with_a_later_name_does_not_push_out_a_newer_one(store, home):
    store.publish()
    first = back_up(home, home / "backups")
    first.rename(first.with_name(f"backup-{NEXT_YEAR:%Y-%m-%dT%H%M%S}.000"))
    newest = back_up(home, home / "backups", nights=1)
    assert backups_in(home / "backups") == [newest]
