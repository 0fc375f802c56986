import json
import re
import resource
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import duckdb
import pytest

from cloudir.errors import BadInputError, CloudirError, StoreError
from cloudir.store import live
from cloudir.store.backups import back_up, prune, restore, verify
from cloudir.store.engine import run
from cloudir.store.schema import live_schema

COUNT = "SELECT count(*) FROM incidents"


def forget_everything(store):
    with store.transaction() as session:
        run(session.connection, "DELETE FROM internal.revisions")


def with_migrations(monkeypatch, *migrations):
    schema = live_schema()
    newer = replace(schema, migrations=(*schema.migrations, *migrations))
    monkeypatch.setattr(live, "live_schema", lambda: newer)


def test_restore_brings_the_rows_back_and_keeps_what_it_replaced(crawled, store, cloudir, sql):
    backup = cloudir("backup").out.strip()
    forget_everything(store)
    assert cloudir("restore", backup).code == 0
    assert cloudir("sql", COUNT, "--format", "csv").out.split()[1] == "40"
    assert (crawled / "site" / "index.html").exists()
    [replaced] = crawled.glob("backups/replaced-*")
    assert cloudir("restore", replaced).code == 0
    assert sql(COUNT) == [(0,)]


def test_a_damaged_store_that_was_set_aside_comes_back_as_it_was(crawled, store):
    backup = back_up(crawled, crawled / "backups")
    store.live_path.write_bytes(b"half a database")
    restore(crawled, restore(crawled, backup).replaced)
    assert store.live_path.read_bytes() == b"half a database"


def test_settings_stay_private_and_unused_ones_are_named(crawled, configure):
    (crawled / "cloudir.toml").chmod(0o600)
    backup = back_up(crawled, crawled / "backups")
    assert (backup / "cloudir.toml").stat().st_mode & 0o777 == 0o600
    assert restore(crawled, backup).unused_settings is None
    configure("# changed")
    assert restore(crawled, backup).unused_settings == backup / "cloudir.toml"


@pytest.mark.parametrize("name", ["live.duckdb", "vault.duckdb"])
@pytest.mark.parametrize("fault", ["deleted", "emptied", "another database"])
def test_a_lost_database_is_not_taken_for_a_new_one(crawled, store, cloudir, name, fault):
    path, snapshot = crawled / "store" / name, (crawled / "cloudir.duckdb").read_bytes()
    path.unlink()
    if fault == "emptied":
        path.touch()
    elif fault == "another database":
        duckdb.connect(path).close()
    opened = store.vault if name == "vault.duckdb" else store.transaction
    with pytest.raises(StoreError, match="cloudir restore"), opened():
        pass
    assert cloudir("backup").code == 1
    assert '"check": "store", "state": "problem"' in cloudir("doctor", "--format", "json").out
    assert (crawled / "cloudir.duckdb").read_bytes() == snapshot


@pytest.mark.parametrize("kept", [0, 20_000, 600_000])
def test_a_damaged_snapshot_is_made_again(crawled, cloudir, kept):
    snapshot = crawled / "cloudir.duckdb"
    whole = snapshot.read_bytes()
    snapshot.write_bytes(whole[:kept].ljust(len(whole), b"\0"))
    first = cloudir("sql", COUNT)
    assert first.code == 0 or "made again" in first.err
    assert cloudir("sql", COUNT, "--format", "csv").out.split()[1] == "40"


def test_doctor_finds_a_backup_folder_that_cannot_be_written(configure, cloudir):
    configure('[operations]\nbackup_folder = "cloudir.toml/backups"')
    assert '"check": "backups", "state": "problem"' in cloudir("doctor", "--format", "json").out


def test_doctor_says_that_backups_share_the_stores_disk_and_when_they_are_old(store, cloudir):
    def said():
        rows = json.loads(cloudir("doctor", "--format", "json").out)
        return next(f"{row['state']}: {row['detail']}" for row in rows if row["check"] == "backups")

    store.publish()
    assert "There is none yet" in said()
    backup = Path(cloudir("backup").out.strip())
    assert re.fullmatch("warning: .*same disk as the store.*on another disk.", said())
    backup.rename(backup.with_name("backup-2020-03-04T020000.000"))
    assert "of 2020-03-04 02:00 UTC, which is old" in said()


def test_a_folder_with_no_manifest_is_restored_by_way_of_a_backup(
    crawled, store, cloudir, sql, tmp_path, monkeypatch
):
    folder = back_up(crawled, crawled / "backups", "replaced")
    (folder / "manifest.json").unlink()
    forget_everything(store)
    refused = cloudir("restore", folder)
    assert refused.code == 2
    assert f"CLOUDIR_HOME={folder} cloudir backup" in refused.err
    with monkeypatch.context() as patch:
        patch.setenv("CLOUDIR_HOME", str(folder))
        backup = cloudir("backup", tmp_path / "elsewhere").out.strip()
    assert cloudir("restore", backup).code == 0
    assert sql(COUNT) == [(40,)]


def test_a_backup_restores_into_an_empty_home(crawled, cloudir, tmp_path, monkeypatch):
    backup = cloudir("backup", tmp_path / "elsewhere").out.strip()
    monkeypatch.setenv("CLOUDIR_HOME", str(tmp_path / "new"))
    assert cloudir("restore", backup).code == 0
    assert "quillforge" in cloudir("status").out
    assert (tmp_path / "new" / "cloudir.toml").exists()


@pytest.mark.parametrize("damaged", ["store/live.duckdb", "store/vault.duckdb", "manifest.json"])
def test_a_damaged_backup_is_refused(crawled, store, cloudir, damaged):
    backup = Path(cloudir("backup").out.strip())
    (backup / damaged).write_bytes((backup / damaged).read_bytes()[:-10])
    before = store.live_path.read_bytes()
    result = cloudir("restore", backup)
    assert result.code == 2
    assert Path(damaged).name in result.err
    assert store.live_path.read_bytes() == before


def test_a_damaged_store_is_not_taken_for_a_backup(crawled, store):
    content = store.live_path.read_bytes()
    store.live_path.write_bytes(content[:20_000] + bytes(len(content) - 20_000))
    with pytest.raises(CloudirError, match="could not be backed up"):
        back_up(crawled, crawled / "backups")
    assert list((crawled / "backups").iterdir()) == []


def test_pruning_counts_nights_and_spares_other_folders(tmp_path):
    kept = ["backup-2026-01-02T01", "backup-2026-01-09T01", "backup-2026-01-09T02", "replaced-2020"]
    for name in ["backup-2026-01-01T01", *kept]:
        (tmp_path / name).mkdir()
        (tmp_path / name / "manifest.json").touch()
    prune(tmp_path, nights=2)
    assert sorted(path.name for path in tmp_path.iterdir()) == kept


def test_a_migration_backs_up_first(crawled, store, monkeypatch):
    with_migrations(monkeypatch, "CREATE TABLE internal.later (id INTEGER);")
    with store.transaction() as session:
        assert session.connection.sql("FROM internal.later").fetchall() == []
    [backup] = crawled.glob("backups/before-migration-*")
    rows = verify(backup).databases["store/live.duckdb"].rows
    assert (rows["revisions"], "later" in rows) == (40, False)


def test_a_failed_migration_changes_nothing(crawled, store, sql, monkeypatch):
    with monkeypatch.context() as patch:
        with_migrations(patch, "DELETE FROM internal.revisions;", "SELECT error('halfway');")
        with pytest.raises(duckdb.Error, match="halfway"):
            store.publish()
    assert sql(COUNT) == [(40,)]


def test_a_store_from_a_newer_version_is_refused_untouched(crawled, store, monkeypatch):
    with monkeypatch.context() as patch:
        with_migrations(patch, "CREATE TABLE internal.later (id INTEGER);")
        store.publish()
    before = store.live_path.read_bytes()
    with pytest.raises(BadInputError, match="newer"):
        store.publish()
    assert store.live_path.read_bytes() == before


def test_a_full_disk_leaves_the_last_snapshot_whole(crawled):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    before = (crawled / "cloudir.duckdb").read_bytes()
    publish = (
        "import sys, pathlib, cloudir.store.live as s; s.Store(pathlib.Path(sys.argv[1])).publish()"
    )
    command = [sys.executable, "-c", publish, crawled]
    result = subprocess.run(command, preexec_fn=fill_the_disk, capture_output=True, text=True)
    assert "File too large" in result.stderr
    assert (crawled / "cloudir.duckdb").read_bytes() == before
    assert list(crawled.rglob("*.partial")) == []


def test_a_viewer_of_the_live_file_gets_a_plain_message(crawled, store):
    hold = "import sys, duckdb; held = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", hold, store.live_path], **pipes) as viewer:
        viewer.stdout.readline()
        with pytest.raises(CloudirError, match="is in use"):
            store.publish()
        viewer.communicate(b"\n")
