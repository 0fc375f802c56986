import json
import tarfile

import pytest

from cloudir.store.schema import live_schema, vault_schema
from tests.store.freeze_format import FORMATS, stored


@pytest.mark.parametrize("record", sorted(FORMATS.glob("*.json")), ids=lambda path: path.stem)
def test_a_store_of_a_released_format_opens_whole(home, store, record):
    with tarfile.open(record.with_suffix(".tar.xz")) as archive:
        archive.extractall(home, filter="data")
    assert stored(home) == json.loads(record.read_text())
    with store.vault() as session:
        assert session.connection.sql("FROM internal.documents").fetchall()


def test_todays_format_has_a_fixture():
    name = f"live-{len(live_schema().migrations)}-vault-{len(vault_schema().migrations)}"
    assert (FORMATS / f"{name}.tar.xz").exists()
