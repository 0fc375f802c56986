import csv
import json
from datetime import UTC, datetime, timedelta

import datasets
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloudir.publishing.datafiles import read_items, write_splits
from cloudir.publishing.release import PublicItem
from cloudir.publishing.training import safe_pool
from tests.support.publishing import SECRET, files_with

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)
PUBLIC = f"FROM items WHERE source <> '{SECRET}'"


def item(name, split="pool", source="s", hours=0, **fields):
    texts = dict.fromkeys(("item_id", "incident_id", "vendor", "input", "reference"), name)
    rest = {"task": "root_cause", "tier": "auto", "provisional": False, "failure_type": None}
    rest |= {"title": None, "url": None, "started_at": NOON + timedelta(hours=hours)}
    return PublicItem(split=split, source=source, **texts | rest | fields)


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    return lambda folder: datasets.load_dataset(str(folder), cache_dir=tmp_path / "cache")


@pytest.mark.parametrize("form", ["parquet", "jsonl", "csv"])
def test_an_export_loads_with_hugging_face_datasets(busy, cloudir, sql, load, tmp_path, form):
    cloudir("export", out := tmp_path / "out", "--format", form)
    rows = [
        (split, row["item_id"], row["input"], row["provisional"], row["started_at"])
        for split, rows in load(out).items()
        for row in rows
    ]
    assert sorted(rows) == sorted(
        sql(f"SELECT split, item_id, input, provisional, started_at {PUBLIC}")
    )
    assert files_with(SECRET, out) == []


def test_the_card_gives_sources_tiers_rights_and_the_citation(released, cloudir, sql, tmp_path):
    cloudir("export", tmp_path / "out", "--release", "r1")
    card = (tmp_path / "out" / "README.md").read_text()
    [(content_hash,)] = sql("SELECT content_hash FROM releases WHERE NOT built_in")
    assert f"Release r1, sha256:{content_hash}" in card
    assert "| `nimbrel` | Nimbrel Cloud |" in card
    assert "| `single` | One person | 1 |" in card
    assert "it remains theirs" in card


_RISKY = st.text("'=+-@\t\r\n\", aé\u2028", min_size=1, max_size=6) | st.sampled_from(
    ["007", "null"]
)


@pytest.mark.parametrize("form", ["parquet", "jsonl", "csv"])
@given(text=_RISKY, title=st.none() | _RISKY)
def test_text_comes_back_exactly_and_is_no_formula(tmp_path_factory, form, text, title):
    folder, items = tmp_path_factory.mktemp("data"), [item(text, title=title)]
    path = folder / write_splits(folder, items, form)["pool"]
    assert read_items(path, form) == items
    if form == "csv":
        with path.open(newline="", encoding="utf-8") as file:
            assert not [
                c for row in csv.reader(file) for c in row if c.startswith(tuple("=+-@\t\r"))
            ]


def test_training_leaves_out_what_may_be_a_test_items_outage():
    cause = "an expired certificate on the gateway broke every login in the region"
    items = [
        item("test", split="test", reference=cause),
        item("next-day", hours=30),
        item("other-vendor-at-once", source="t", hours=1),
        item("copy", source="t", hours=900, reference=f"{cause} today"),
        item("copy", source="t", hours=900, task="mitigation"),
        item("other-vendor-next-day", source="t", hours=30),
        item("next-week", hours=170),
    ]
    assert [each.item_id for each in safe_pool(items)] == ["other-vendor-next-day", "next-week"]


def test_chats_are_of_the_pool_in_the_releases_prompts(
    released, cloudir, configure, sql, load, tmp_path
):
    configure('[evaluation.prompts]\nroot_cause = "Changed since. $input"')
    cloudir("export", out := tmp_path / "out", "--format", "chat", "--release", "r1")
    answers = {(chat[-1]["content"],) for chat in load(out)["train"]["messages"]}
    assert answers
    assert answers <= set(sql(f"SELECT reference {PUBLIC} AND split = 'pool'"))
    assert not answers & set(sql("SELECT reference FROM items WHERE split = 'test'"))
    assert files_with("Changed since", out) == files_with(SECRET, out) == []


def test_prompts_hold_every_public_question_and_no_reference(busy, cloudir, sql, load, tmp_path):
    cloudir("export", out := tmp_path / "out", "--format", "prompts")
    questions = load(out)["questions"]
    assert sorted(zip(questions["item_id"])) == sorted(sql(f"SELECT item_id {PUBLIC}"))
    written = str(questions.to_list())
    assert not [text for (text,) in sql("SELECT reference FROM items") if text in written]


@pytest.mark.parametrize("release", [[], ["--release", "r1"]])
def test_the_papers_format_has_a_file_for_each_public_source(released, cloudir, tmp_path, release):
    cloudir("export", out := tmp_path / "out", "--format", "paper", *release)
    assert sorted(path.stem for path in out.glob("*.json")) == ["nimbrel", "orvane", "quillforge"]
    entry = json.loads((out / "quillforge.json").read_text())["../odd?id"]
    assert (entry["start_time"], entry["is_completed"]) == ("2026-02-03 00:00", False)
    assert "rejected every signed request" in entry["root cause"]


def test_nothing_is_overwritten_or_left_behind(busy, store, cloudir, tmp_path, monkeypatch):
    assert "not an empty folder" in cloudir("export", busy).err
    assert "no release named 'r9'" in cloudir("export", tmp_path / "out", "--release", "r9").err

    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr("cloudir.publishing.export.write_card", full_disk)
    assert cloudir("export", tmp_path / "out").code == 1
    assert not (tmp_path / "out").exists()
