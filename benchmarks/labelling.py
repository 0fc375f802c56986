"""Time labelling and making items for every report in $CLOUDIR_HOME, and then a quiet night.

It works on a copy of the home, with the automatic labels taken out and no model.
"""

import shutil
import tempfile
import time
from pathlib import Path

from cloudir.settings import Settings, load_settings
from cloudir.settings.labelling import LabellingSettings
from cloudir.store.engine import run
from cloudir.store.live import Store
from cloudir.tasks.items import label_reports, make_items

FORGET = (
    "DELETE FROM internal.labels WHERE tier = 'auto'",
    "DELETE FROM internal.proposals",
    "DELETE FROM internal.cases",
)


def night(name: str, settings: Settings, store: Store) -> None:
    before, started, cpu = _labels(store), time.perf_counter(), time.process_time()
    label_reports.fn(settings)
    labelled = time.perf_counter()
    make_items.fn(settings)
    print(
        f"{name}: {_labels(store) - before:,} labels in {labelled - started:.1f} s, "
        f"items in {time.perf_counter() - labelled:.1f} s, "
        f"{time.process_time() - cpu:.1f} s of CPU in all"
    )


def _labels(store: Store) -> int:
    with store.transaction() as session:
        [(count,)] = session.connection.sql("SELECT count(*) FROM internal.labels").fetchall()
    return int(count)


def main() -> None:
    own = load_settings()
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder))
        store.live_path.parent.mkdir()
        shutil.copyfile(Store(own.home).live_path, store.live_path)
        with store.transaction() as session:
            for statement in FORGET:
                run(session.connection, statement)
        settings = own.model_copy(
            update={"home": store.home, "labelling": LabellingSettings(built_in_cases=False)}
        )
        night("First night", settings, store)
        night("Quiet night", settings, store)


if __name__ == "__main__":
    main()
