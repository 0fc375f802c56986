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


def test_incidents_of_the_first_release_are_given_their_sites(home, sql):
    with tarfile.open(FORMATS / "live-7-vault-3.tar.xz") as archive:
        archive.extractall(home, filter="data")
    by_address = """
        SELECT source, sites.site, incident_id
        FROM (SELECT source, unnest(sites) AS site FROM internal.sources) AS sites
        JOIN internal.current_revisions USING (source)
        WHERE starts_with(url, sites.site || '/') ORDER BY ALL
    """
    found = sql("SELECT source, site, incident_id FROM internal.site_incidents ORDER BY ALL")
    assert found
    assert found == sql(by_address)


def test_todays_format_has_a_fixture():
    name = f"live-{len(live_schema().migrations)}-vault-{len(vault_schema().migrations)}"
    assert (FORMATS / f"{name}.tar.xz").exists()
