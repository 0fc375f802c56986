import json
import shutil
from dataclasses import replace

import pytest

from cloudir import core
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.publishing import storage
from cloudir.publishing.datafiles import write_splits
from cloudir.publishing.export import export_to
from cloudir.publishing.release_folder import write_manifest
from cloudir.settings import load_settings
from cloudir.store.snapshot import reading

FORMATS = ("parquet", "jsonl", "csv")

OWN_TEXTS = f"""
FROM internal.item_versions
ANTI JOIN (FROM internal.release_items WHERE release = '{core.NAME}') USING (version)
"""


@pytest.fixture(scope="module")
def exported_once(released_once, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CLOUDIR_HOME", str(released_once))
        for form in FORMATS:
            export_to(folder / form, load_settings(), form, ItemFilter("r1"))
    return folder


@pytest.fixture
def exports(exported_once, tmp_path):
    return shutil.copytree(exported_once, tmp_path / "exports [1]")


@pytest.fixture(scope="module")
def original(released_once):
    with reading(released_once) as session:
        return storage.load(session, "r1")


def rewrite(folder, release):
    """As another home would export it: whole, and with a true hash."""
    write_splits(folder, release.items, "parquet")
    write_manifest(folder, release, "parquet")


@pytest.mark.parametrize("form", FORMATS)
def test_a_release_arrives_whole_and_once(home, cloudir, exports, original, form):
    assert cloudir("import", "release", exports / form).out.startswith("Imported r1")
    assert cloudir("import", "release", exports / "parquet").out.startswith("Already had r1")
    with reading(home) as session:
        assert storage.load(session, "r1") == original


@pytest.mark.parametrize(
    ("path", "damage", "told"),
    [
        ("jsonl/data/test.jsonl", lambda data: data.replace(b"the ", b"a ", 1), "has the hash"),
        ("jsonl/data/pool.jsonl", lambda data: data.partition(b"\n")[2], "has the hash"),
        ("jsonl/data/pool.jsonl", lambda data: data[:-40], "pool.jsonl is damaged"),
        ("parquet/data/test.parquet", lambda data: data[:-40], "test.parquet is damaged"),
        ("csv/data/test.csv", lambda data: b"", "test.csv is damaged"),
        (
            "csv/data/test.csv",
            lambda data: data.replace(b"task", b"job", 1),
            "task: Field required",
        ),
        ("csv/data/test.csv", None, "test.csv cannot be read"),
        ("csv/release.json", lambda data: data.replace(b"$input", b"$input!"), "has the hash"),
        ("csv/release.json", lambda data: data[:500], "release.json is damaged"),
        ("csv/release.json", lambda data: b'{"layout": 2}', "newer CloudIR Live"),
        ("csv/release.json", lambda data: data.replace(b'"r1"', b'"../r"'), "cannot name"),
        ("csv/release.json", None, "not a folder with a release.json"),
    ],
)
def test_a_damaged_release_is_refused(home, cloudir, sql, exports, path, damage, told):
    file = exports / path
    file.write_bytes(damage(file.read_bytes())) if damage else file.unlink()
    result = cloudir("import", "release", exports / path.partition("/")[0])
    assert (result.code, sql(OWN_TEXTS)) == (2, [])
    assert told in result.err


def test_a_name_that_is_taken_is_refused_and_another_can_be_given(
    released, cloudir, exports, original
):
    rewrite(exports / "parquet", replace(original, items=original.items[1:]))
    result = cloudir("import", "release", exports / "parquet")
    assert (result.code, "another release named r1" in result.err) == (2, True)
    assert cloudir("import", "release", exports / "parquet", "--name", "theirs").code == 0
    listed = json.loads(cloudir("release", "list", "--format", "json").out)
    count = len(original.items)
    assert {row["release"]: row["items"] for row in listed if row["release"] != core.NAME} == {
        "r1": count,
        "theirs": count - 1,
    }


def test_a_release_that_repeats_an_item_is_refused(home, cloudir, sql, exports, original):
    rewrite(exports / "parquet", replace(original, items=original.items + original.items[:1]))
    result = cloudir("import", "release", exports / "parquet")
    assert (result.code, "repeats an item" in result.err) == (2, True)
    assert sql("FROM releases WHERE NOT built_in") == sql(OWN_TEXTS) == []
