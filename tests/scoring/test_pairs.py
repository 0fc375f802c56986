import json
import subprocess
import sys

import pytest

from cloudir.errors import CloudirError
from cloudir.records import LIVE
from cloudir.scoring import pairs
from cloudir.scoring.pinning import freeze, frozen_in, pinned_metric
from cloudir.store.engine import run
from cloudir.tasks import score as task
from cloudir.tasks.workers import run_work


@pytest.fixture
def batches(monkeypatch):
    """Each batch that is sent to be scored, and whether it went as private."""
    sent = []

    def watched(settings, work, save, **options):
        sent.append((work.args[1].pairs, options["stays_here"]))
        run_work(settings, work, save, **options)

    monkeypatch.setattr(task, "run_work", watched)
    return sent


def test_only_unscored_pairs_are_scored_in_pages_with_private_ones_apart(
    evaluated, store, sql, configure, batches, monkeypatch
):
    before = sql("FROM scores ORDER BY ALL")
    private = {text for (text,) in sql("SELECT reference FROM items WHERE source = 'orvane'")}
    lost = "FROM internal.pair_scores WHERE signature LIKE 'rouge_l%' AND answer_hash < '8'"
    [(count,)] = sql(f"SELECT count(*) {lost}")
    with store.transaction() as session:
        run(session.connection, f"DELETE {lost}")
        run(session.connection, "UPDATE internal.sources SET private = source = 'orvane'")
    assert len(sql("FROM scores")) < len(before), "a half-scored item has no Top5 yet"
    monkeypatch.setattr(pairs, "PAIRS_AT_ONCE", count // 2)
    task.score.fn(configure(), "rouge_l", LIVE)
    assert sql("FROM scores ORDER BY ALL") == before
    assert sum(len(batch) for batch, _ in batches) == count
    assert max(len(batch) for batch, _ in batches) == count // 2
    sides = {(pair.reference in private, went) for batch, went in batches for pair in batch}
    assert sides == {(True, True), (False, False)}


def test_a_quiet_night_loads_no_metric_library(evaluated):
    script = (
        "import sys\n"
        "from cloudir.scoring import pairs, metrics\n"
        "from cloudir.settings import load_settings\n"
        "from cloudir.store.live import Store\n"
        "settings = load_settings()\n"
        "for name in metrics.METRICS:\n"
        "    scorer = metrics.metric(name, settings.scoring)\n"
        "    answers = pairs.Answers(pairs.ItemFilter())\n"
        "    assert not pairs.pending(Store(settings.home), scorer, answers)\n"
        "assert not {'torch', 'nltk', 'sacrebleu', 'transformers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_another_signature_is_shown_once_it_has_a_score(evaluated, configure, sql, tmp_path):
    usual, before = configure(), sql("FROM scores ORDER BY ALL")

    def score_with(**changes):
        settings = usual.model_copy(update={"scoring": usual.scoring.model_copy(update=changes)})
        task.score.fn(settings, "bertscore", LIVE)

    with pytest.raises(CloudirError, match="could not be downloaded"):
        score_with(bertscore_model=str(tmp_path))
    assert sql("FROM scores ORDER BY ALL") == before
    score_with(bertscore_layer=1)
    [(signature,)] = sql("SELECT DISTINCT signature FROM scores WHERE metric = 'bertscore'")
    assert "layer:1" in signature
    score_with()
    assert sql("FROM scores ORDER BY ALL") == before


def metric_for(session, settings, name, release):
    return pinned_metric(name, settings, frozen_in(session, release))


def test_a_release_is_scored_as_it_was_frozen(configure, store):
    frozen = freeze(configure())
    frozen["signatures"]["bleu4"] = "bleu4|tok:other"
    del frozen["signatures"]["meteor"]
    later = configure("[scoring]\nbertscore_layer = 3").scoring
    with store.transaction() as session:
        row = {"release": "v1", "content_hash": "x", "asking": "{}", "scoring": json.dumps(frozen)}
        session.append("releases", [row])
        assert "layer:5" in metric_for(session, later, "bertscore", "v1").signature
        assert metric_for(session, later, "meteor", "v1") is None
        with pytest.raises(CloudirError, match="Install the version"):
            metric_for(session, later, "bleu4", "v1")


def test_a_release_of_the_first_match_takes_this_one_and_an_older_has_none(configure):
    settings = configure()
    frozen = freeze(settings)
    today = frozen["signatures"].pop("match")
    assert pinned_metric("match", settings.scoring, frozen) is None
    frozen["settings"]["match_weights"] = 1
    frozen["signatures"]["match"] = "match|weights:1-f2cc299f|sentence-transformers/all-MiniLM"
    assert pinned_metric("match", settings.scoring, frozen).signature == today
    frozen["signatures"]["match"] = "match|a/later-base@0123|adapters:4567"
    with pytest.raises(CloudirError, match="Install the version"):
        pinned_metric("match", settings.scoring, frozen)
