"""Private text stays in the home, and the home is its owner's alone."""

import configparser
import json
import os
import tempfile
from pathlib import Path

import pytest

from cloudir.dataset import dry_run
from cloudir.store.snapshot import connect

MARK = "zqxwv"


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode(path):
    return path.stat().st_mode & 0o777


def finding(cloudir, check):
    rows = json.loads(cloudir("doctor", "--format", "json").out)
    return next(f"{row['state']}: {row['detail']}" for row in rows if row["check"] == check)


@pytest.mark.parametrize("command", [["init"], ["sql", "FROM items"], ["annotator", "add", "a"]])
@pytest.mark.parametrize("is_made_by_hand", [False, True])
def test_a_new_home_is_private(tmp_path, monkeypatch, cloudir, command, is_made_by_hand):
    monkeypatch.setenv("CLOUDIR_HOME", str(home := tmp_path / "new"))
    if is_made_by_hand:
        home.mkdir()
    assert cloudir(*command).code == 0
    assert mode(home) == 0o700


def test_a_folder_with_other_things_keeps_its_mode_and_the_data_is_private(home, store):
    (home / "notes.txt").touch()
    store.publish()
    assert [mode(home / name) for name in ("", "store", "cloudir.duckdb")] == [0o755, 0o700, 0o600]


def test_a_snapshot_that_was_shared_stays_shared(home, store):
    store.publish()
    (home / "cloudir.duckdb").chmod(0o644)
    store.publish()
    assert mode(home / "cloudir.duckdb") == 0o644


def test_a_backup_and_the_home_restored_from_it_are_private(store, cloudir, tmp_path, monkeypatch):
    store.publish()
    backup = Path(cloudir("backup", tmp_path / "elsewhere").out.strip())
    assert mode(backup) == 0o700
    monkeypatch.setenv("CLOUDIR_HOME", str(tmp_path / "new"))
    assert cloudir("restore", backup).code == 0
    assert mode(tmp_path / "new") == 0o700


def test_systemd_makes_the_home_private():
    unit = configparser.ConfigParser()
    unit.read(Path(__file__).parents[2] / "deployments" / "cloudir.service")
    assert unit["Service"]["StateDirectoryMode"] == "0700"


def test_doctor_reports_a_home_and_backups_that_are_open(store, configure, cloudir, tmp_path):
    configure(f'[operations]\nbackup_folder = "{tmp_path / "elsewhere"}"')
    store.publish()
    backup = Path(cloudir("backup").out.strip())
    assert finding(cloudir, "permissions").startswith("ok")
    for folder in store.home, backup:
        folder.chmod(0o755)
    assert finding(cloudir, "permissions").endswith(f"chmod 700 {store.home} {backup}")


def test_a_query_spills_nowhere(home):
    with connect(home) as connection:
        assert connection.sql("SELECT current_setting('temp_directory')").fetchall() == [("",)]


def test_what_a_killed_dry_run_leaves_is_in_the_home_and_goes_with_its_source(
    home, cloudir, tmp_path, monkeypatch
):
    def files_with_the_mark():
        found = (path for path in tmp_path.rglob("*") if path.is_file() and path != reports)
        return {path: data for path in found if MARK.encode() in (data := path.read_bytes())}

    reports, left = tmp_path / "reports.csv", {}
    reports.write_text(f"title,summary,root cause\nCheckout failed,Orders failed.,A {MARK} disk.\n")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert cloudir("import", "reports", reports, "--source", "ours").code == 0
    stored = files_with_the_mark()
    monkeypatch.setattr(dry_run, "check_incidents", lambda _: left.update(files_with_the_mark()))
    assert cloudir("import", "reports", reports, "--source", "ours", "--dry-run").code == 0
    assert files_with_the_mark().keys() == stored.keys()

    copies = left.keys() - stored.keys()
    assert {home in path.parents for path in copies} == {True}
    for path in copies:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(left[path])
    assert cloudir("sources", "remove", "ours", "--yes").code == 0
    assert files_with_the_mark() == {}
