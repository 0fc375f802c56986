from datetime import UTC, date, datetime, timedelta

import pytest

from cloudir.errors import BadInputError
from cloudir.evaluation.selection import Benchmark, Selection, missing_baselines
from cloudir.records import Item
from cloudir.settings.models import ModelSettings

LAST_DAY = datetime(2026, 1, 31, 12, tzinfo=UTC)


def items(source, days_ago, private=False):
    def item(age):
        names = f"{source}/{age}", "v", source, source, private, str(age), "root_cause"
        return Item(*names, "input", "reference", "test", LAST_DAY - timedelta(days=age))

    return [item(age) for age in days_ago]


def chosen(among, model_limit=None, **options):
    model = ModelSettings(backend="vllm", model="m", modes=("zero-shot",), limit=model_limit)
    questions = Selection(**options).questions(Benchmark(among, frozenset()), model, ())
    return [item.item_id for item, _ in questions]


def test_a_sample_draws_from_old_and_new_alike_and_a_larger_one_holds_it():
    both = items("new", range(200)) + items("old", range(200, 400))
    drawn = chosen(both, sample=100)
    assert 35 <= sum(name.startswith("old") for name in drawn) <= 65
    assert chosen(both[::-1], sample=100) == chosen(both, sample=150)[:100] == drawn
    assert chosen(both, model_limit=10, sample=100) == drawn[:10]


def test_since_includes_its_day():
    assert chosen(items("a", range(9)), since=date(2026, 1, 30)) == ["a/0", "a/1"]


def test_a_limit_holds_for_each_board():
    among = items("ours", range(3), private=True) + items("a", [5]) + items("b", [6, 7])
    assert chosen(among, model_limit=2) == ["ours/0", "ours/1", "a/5", "b/6"]


def test_a_limit_and_a_sample_are_refused_together():
    with pytest.raises(BadInputError, match="only one of them"):
        Selection(limit=1, sample=1)


def test_the_baselines_answer_what_the_named_models_answer_and_no_more(configure):
    settings = configure('[models.small]\nbackend = "vllm"\nmodel = "m"\nlimit = 7')
    assert missing_baselines(settings, ["small", "constant"], Selection(sample=9)) == dict.fromkeys(
        ["copy-input", "nearest-incident"], Selection(sample=7)
    )
    assert missing_baselines(settings, ["small"], Selection())["constant"] == Selection(limit=7)
    assert missing_baselines(settings, ["constant"], Selection()) == {}
    assert missing_baselines(settings, None, Selection()) == {}
