"""Restore a backup, without forgetting what was sealed or submitted after it was made."""

import logging
from pathlib import Path

from cloudir.errors import CloudirError, Problem, StoreError
from cloudir.evaluation import forecasts, seals
from cloudir.store import backups
from cloudir.store.live import Store

_log = logging.getLogger(__name__)


def restore_and_catch_up(home: Path, backup: Path) -> tuple[backups.Restored, list[Problem]]:
    store, problems = Store(home), []

    def catch_up() -> None:
        try:
            store.execute("batches.search_again")
            if written := seals.write_missing(store):
                problems.append(Problem("run", "seals", seals.fork_warning(home, written), False))
            if taken := seals.catch_up(store):
                _log.info("Files of seals taken from the chain: %s.", f"{taken:,}")
                forecasts.resolve(store)
        except CloudirError as error:
            subject = "store" if isinstance(error, StoreError) else "seals"
            problems.append(Problem.of("run", subject, error))

    return backups.restore(home, backup, catch_up), problems
