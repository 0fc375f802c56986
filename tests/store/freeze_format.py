"""Keep the home in CLOUDIR_HOME as the fixture of today's format, with what its views show.

Use a home of the bundled sample, with rows in as many tables as can be.
"""

import json
import tarfile
from pathlib import Path

from cloudir.settings import home_folder
from cloudir.store.adhoc import ask
from cloudir.store.files import LIVE_NAME, VAULT_NAME
from cloudir.store.schema import live_schema, vault_schema

FORMATS = Path(__file__).with_name("formats")
# What people stored, as the public views show it. A judge's scores count as verdicts.
STORED = {
    "incidents": "source, incident_id, title, started_at, report, revision, duplicate_of",
    "labels": "source, incident_id, tier, root_cause, mitigation",
    "items": "item_id, task, input, reference, split",
    "predictions": "model, mode, item_id, sample, rank, text",
    "scores WHERE metric <> 'judge'": (
        "model, mode, item_id, metric, round(top1, 6), round(top5, 6)"
    ),
    "verdicts": "item_id, verdict",
    "costs": "model, round(dollars, 6)",
    "releases WHERE NOT built_in": "content_hash",
}


def stored(home):
    """Each view's count of rows, and a checksum of them."""
    summary = (
        "SELECT count(*), md5(string_agg(line, '\n' ORDER BY line)) "
        "FROM (SELECT concat_ws('|', {}) AS line FROM {})"
    )
    return {
        view.split()[0]: [*ask(home, summary.format(columns, view))[1][0].values()]
        for view, columns in STORED.items()
    }


if __name__ == "__main__":
    name = f"live-{len(live_schema().migrations)}-vault-{len(vault_schema().migrations)}"
    FORMATS.mkdir(exist_ok=True)
    (FORMATS / f"{name}.json").write_text(json.dumps(stored(home_folder()), indent=2) + "\n")
    with tarfile.open(FORMATS / f"{name}.tar.xz", "x:xz") as archive:
        for file in (LIVE_NAME, VAULT_NAME):
            archive.add(home_folder() / file, file)
