import json

import pytest

from cloudir.evaluation.item_filter import ItemFilter
from cloudir.evaluation.questions import Planner
from cloudir.publishing import storage
from cloudir.publishing.site import writer
from cloudir.records import LIVE
from cloudir.settings import load_settings
from cloudir.store.engine import run
from cloudir.store.live import Store
from cloudir.tasks.predict import Asking, predict
from cloudir.tasks.score import score
from tests.support.publishing import SECRET, files_with

EXCLUDE = "UPDATE internal.labels SET excluded = 'odd' WHERE incident_id = '../odd?id'"


def change(store, statement):
    with store.transaction() as session:
        run(session.connection, statement)
    store.publish()


def evaluated_board(cloudir):
    """The release's leaderboard for the baselines, in the home that is in force."""
    settings = load_settings()
    for name in ("constant", "copy-input", "nearest-incident"):
        predict(Asking(Planner(settings, ItemFilter(release="r1"))), name)
    score.fn(settings, "rouge_l", "r1")
    Store(settings.home).publish()
    result = cloudir("leaderboard", "--release", "r1", "--metric", "rouge_l", "--format", "json")
    return [row for row in json.loads(result.out) if row["metric"] == "rouge_l"]


def test_a_release_holds_the_public_final_items(released, store, sql):
    final = sql(f"SELECT item_id FROM items WHERE NOT provisional AND source <> '{SECRET}'")
    assert len(final) < len(sql(f"FROM items WHERE source <> '{SECRET}'")) < len(sql("FROM items"))
    assert sorted(sql("SELECT item_id FROM internal.release_items WHERE release = 'r1'")) == sorted(
        final
    )
    assert sql("SELECT release, items, imported FROM releases WHERE NOT built_in") == [
        ("r1", len(final), False)
    ]
    columns = "SELECT item_id, version FROM internal"
    assert sql(f"{columns}.release_items WHERE release = 'r1' EXCEPT {columns}.current_items") == []
    with store.transaction() as session:
        read_back = storage.load(session, "r1")
    assert sql("SELECT content_hash FROM releases WHERE NOT built_in") == [
        (read_back.content_hash,)
    ]
    assert SECRET not in str(read_back)


def test_its_board_outlives_changes_and_is_the_same_in_a_second_home(
    released, store, cloudir, configure, tmp_path, monkeypatch
):
    first = evaluated_board(cloudir)
    assert len(first) == 6
    assert cloudir("export", tmp_path / "out", "--release", "r1").code == 0
    change(store, "DELETE FROM internal.labels WHERE source = 'nimbrel'")
    configure('[evaluation.prompts]\nroot_cause = "Why? $input"')
    assert evaluated_board(cloudir) == first

    monkeypatch.setenv("CLOUDIR_HOME", str(second := tmp_path / "second"))
    assert cloudir("import", "release", tmp_path / "out").code == 0
    assert evaluated_board(cloudir) == first
    writer.write(second)
    assert f"{first[0]['top1']:.1f}" in (second / "site" / "releases" / "r1.html").read_text()
    assert files_with(SECRET, second) == []


@pytest.mark.parametrize(
    ("name", "told"),
    [
        ("r1", "never changes"),
        ("R1", "only in case"),
        ("../up", "cannot name"),
        (LIVE, "cannot name"),
    ],
)
def test_a_name_must_be_free_and_plain(released, cloudir, sql, name, told):
    result = cloudir("release", "create", name)
    assert (result.code, sql("SELECT release FROM releases WHERE NOT built_in")) == (2, [("r1",)])
    assert told in result.err


def test_an_empty_home_has_nothing_to_release(home, cloudir):
    result = cloudir("release", "create", "r1")
    assert (result.code, "nothing to release" in result.err) == (2, True)


def test_data_that_fails_validation_is_refused(busy, store, cloudir, sql):
    leak = "input = input || reference WHERE reference LIKE '%signed request%'"
    change(store, f"UPDATE internal.item_versions SET {leak}")
    result = cloudir("release", "create", "r1")
    assert (result.code, sql("FROM internal.releases WHERE NOT built_in")) == (2, [])
    assert "validation fails:\n  quillforge: " in result.err


def test_a_shrunken_dataset_is_refused_unless_that_is_meant(released, store, cloudir, sql):
    change(store, EXCLUDE)
    [(count,)] = sql("SELECT count(*) FROM internal.release_items WHERE source = 'quillforge'")
    result = cloudir("release", "create", "r2")
    assert result.code == 2
    assert f"quillforge has {count - 1} items, and had {count} in r1" in result.err
    assert cloudir("release", "create", "r2", "--allow-shrink").code == 0
    assert len(set(sql("SELECT content_hash FROM releases WHERE NOT built_in"))) == 2


def test_diff_lists_items_and_names_the_other_parts(released, store, cloudir, configure):
    assert cloudir("release", "diff", "r1", "--format", "json").out.strip() == "[]"
    change(store, EXCLUDE)
    change(store, "UPDATE internal.sources SET vendor = 'Renamed' WHERE source = 'orvane'")
    configure('[evaluation.prompts]\nroot_cause = "Why? $input"')
    cloudir("release", "create", "r2", "--allow-shrink")
    result = cloudir("release", "diff", "r1", "r2", "--format", "json")
    seen = {(row["change"], row["source"], row["fields"]) for row in json.loads(result.out)}
    assert seen == {("removed", "quillforge", ""), ("changed", "orvane", "vendor")}
    assert "also differ in: prompts" in result.err
    assert "Items: 1 added" in cloudir("release", "diff", "r2", "r1").err
    assert "no release named 'r3'" in cloudir("release", "diff", "r1", "r3").err
