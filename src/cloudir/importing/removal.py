"""Delete a private source, and all that was made from its text."""

from collections.abc import Callable
from contextlib import ExitStack

from cloudir.errors import BadInputError
from cloudir.settings import check_names
from cloudir.settings.section import heading
from cloudir.store.compaction import compact
from cloudir.store.files import JOBS, job_lock, scratch_folder
from cloudir.store.live import Store


def removable(store: Store, source: str) -> int:
    """How many incidents would go. Raises unless the source is stored and private."""
    stored = {}
    if store.live_path.exists():
        stored = {row["source"]: row for row in store.rows("importing.sources")}
    check_names("source", [source], set(stored))
    if not stored[source]["private"]:
        raise BadInputError(
            f"{source} is public, and only a private source can be removed. To stop crawling it, "
            f"set enabled = false under {heading('sources', source)}."
        )
    return int(stored[source]["incidents"])


def remove_source(store: Store, source: str, remove_drafts: Callable[[str], None]) -> None:
    """The source stays listed until the end, so an interrupted removal can be run again."""
    with ExitStack() as held:
        for job in JOBS:
            held.enter_context(job_lock(store.home, job))
        held.enter_context(scratch_folder(store.home))  # clears a killed dry run's copy
        remove_drafts(source)
        [keys] = store.rows("removal.keys", source=source)
        with store.vault() as session:
            session.execute("removal.thoughts", requests=keys["requests"])
            session.execute("removal.embeddings", inputs=keys["inputs"])
        compact(store.vault_path)
        with store.transaction() as session:
            session.execute("batches.discard", requests=keys["requests"])
            session.execute("removal.questions", items=keys["items"])
            for row in session.rows("removal.key_columns"):
                wanted = [source] if row["key"] == "source" else keys[row["key"]]
                session.delete(row["table_name"], row["column_name"], wanted)
        compact(store.live_path)
        store.publish()
        with store.transaction() as session:
            session.delete("sources", "source", [source])
        store.publish()
