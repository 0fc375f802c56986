import math
import re

import pytest
import torch
import transformers
from bert_score import BERTScorer
from hypothesis import given, settings
from hypothesis import strategies as st

from cloudir.errors import CloudirError
from cloudir.scoring.metrics.bertscore import encoder as encoders
from cloudir.scoring.metrics.bertscore import matching
from cloudir.scoring.metrics.bertscore.encoder import (
    BF16_CPU,
    BF16_GPU,
    FP32_CPU,
    FP32_GPU,
    Encoder,
    tuning_for,
)
from cloudir.scoring.metrics.bertscore.matching import f1_scores
from cloudir.scoring.pinning import freeze, pinned_metric
from cloudir.scoring.scorer import Pair
from cloudir.settings.evaluation import ENCODER, ScoringSettings
from cloudir.text import pretrained
from tests.support.texts import TEXTS

DEFAULT = ScoringSettings(half_precision=False)
ANSWERS = ["DNS lookups failed", "A bad deploy exhausted the database's connections.", "Load."]
REFERENCES = ["Name resolution broke", "We rolled back a change.", "Name resolution broke"]


@pytest.fixture(scope="module")
def encoder():
    return Encoder(DEFAULT)


@pytest.fixture(scope="module")
def library():
    scorer = BERTScorer(model_type=DEFAULT.bertscore_model, num_layers=DEFAULT.bertscore_layer)
    return lambda answers, references: (100 * scorer.score(answers, references)[2]).tolist()


def tiny(folder, config, tokenizer):
    """The settings for a model of that kind with random weights."""
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 16}
    sizes |= {"num_hidden_layers": 2, "vocab_size": len(tokenizer)}
    transformers.AutoModel.from_config(config(**sizes)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return ScoringSettings(bertscore_model=str(folder), bertscore_layer=2, half_precision=False)


@pytest.fixture(scope="module")
def limitless(tmp_path_factory):
    """Like DeBERTa's, its tokenizer states no limit."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(DEFAULT.bertscore_model)
    tokenizer.model_max_length = int(1e30)
    return tiny(tmp_path_factory.mktemp("model"), transformers.DebertaConfig, tokenizer)


@settings(max_examples=8)
@given(st.lists(st.tuples(*[TEXTS.filter(str.strip)] * 2), min_size=1, max_size=2))
def test_it_equals_bert_scorer(encoder, library, pairs):
    answers, references = map(list, zip(*pairs, strict=True))
    expected = library(answers, references)
    assert list(f1_scores(encoder, answers, references)) == pytest.approx(expected, abs=0.001)


@pytest.mark.parametrize(("tuning", "error"), [(FP32_GPU, 0.001), (BF16_CPU, 0.1), (BF16_GPU, 0.1)])
@pytest.mark.slow
def test_the_tunings_for_other_hardware_give_the_same_scores(monkeypatch, library, tuning, error):
    monkeypatch.setattr(encoders, "tuning_for", lambda *_: tuning)
    scores = list(f1_scores(Encoder(DEFAULT), ANSWERS, REFERENCES))
    assert scores == pytest.approx(library(ANSWERS, REFERENCES), abs=error)


@pytest.mark.parametrize("model", [DEFAULT.bertscore_model, ENCODER])
def test_a_release_loads_its_model_at_a_fixed_revision(configure, monkeypatch, model):
    frozen = freeze(configure(f'[scoring]\nbertscore_model = "{model}"'))
    load, revisions = pretrained.load, []

    def watched(name, revision):
        revisions.append(revision)
        return load(name, revision=revision)

    monkeypatch.setattr(pretrained, "load", watched)
    encoders.load_encoder.cache_clear()
    [copy] = pinned_metric("bertscore", DEFAULT, frozen).score([Pair("Load.", "Load.")])
    assert copy.score == pytest.approx(100, abs=0.01)
    assert re.fullmatch("[0-9a-f]{40}", *revisions)


def test_the_default_model_keeps_its_signature_and_its_scores():
    scorer = pinned_metric("bertscore", DEFAULT, None)
    assert scorer.signature == "bertscore|f1|distilbert/distilbert-base-uncased|layer:5|idf:no"
    scores = [each.score for each in scorer.score([*map(Pair, ANSWERS, REFERENCES)])]
    assert scores == pytest.approx([73.03, 73.57, 72.83], abs=0.01)


def test_another_models_signature_names_its_revision():
    settings = ScoringSettings(bertscore_model=ENCODER)
    assert re.search(
        rf"{ENCODER}@[0-9a-f]{{40}}", pinned_metric("bertscore", settings, None).signature
    )


def test_a_release_that_named_no_revision_is_still_scored():
    signature = f"bertscore|f1|{ENCODER}|layer:5|idf:no"
    frozen = {"settings": {"bertscore_model": ENCODER}, "signatures": {"bertscore": signature}}
    [copy] = pinned_metric("bertscore", DEFAULT, frozen).score([Pair("Load.", "Load.")])
    assert copy.score == pytest.approx(100, abs=0.01)


def test_deberta_runs_in_half_precision_too(monkeypatch, limitless):
    expected = list(f1_scores(Encoder(limitless), ANSWERS, REFERENCES))
    monkeypatch.setattr(encoders, "tuning_for", lambda *_: BF16_CPU)
    scores = list(f1_scores(Encoder(limitless), ANSWERS, REFERENCES))
    assert scores == pytest.approx(expected, abs=0.1)
    assert scores != expected


@pytest.mark.parametrize(
    ("features", "wanted", "tuning"),
    [
        ({"avx2": True, "avx512_bf16": False}, True, FP32_CPU),
        ({"amx_bf16": True}, True, BF16_CPU),
        ({"avx512_bf16": True}, False, FP32_CPU),
    ],
)
def test_bf16_is_only_for_a_processor_that_has_it(monkeypatch, features, wanted, tuning):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features)
    assert tuning_for("cpu", wanted) == tuning


def test_a_score_does_not_depend_on_the_other_pairs(encoder):
    crowd = list(f1_scores(encoder, [*ANSWERS, "TLS checks failed"], [*REFERENCES, "It broke."]))
    assert list(f1_scores(encoder, ANSWERS[:1], REFERENCES[:1])) == pytest.approx(
        crowd[:1], abs=1e-4
    )


@pytest.mark.parametrize(("kept_tokens", "times"), [(100, 1), (0, 3)])
def test_a_text_is_embedded_once_while_memory_allows(monkeypatch, limitless, kept_tokens, times):
    monkeypatch.setattr(matching, "_WINDOW_PAIRS", 2)
    monkeypatch.setattr(matching, "_KEPT_TOKENS", kept_tokens)
    encoder, seen = Encoder(limitless), []
    embed = encoder.embed
    monkeypatch.setattr(encoder, "embed", lambda texts: seen.extend(texts) or embed(texts))
    assert len(list(f1_scores(encoder, ["stock"] * 6, list("aabbcc")))) == 6
    assert sorted(seen) == ["a", "b", "c", *["stock"] * times]


def test_a_tokenizer_with_no_limit_gets_one_and_cut_texts_are_counted(limitless, monkeypatch):
    told = []
    monkeypatch.setattr(matching._log, "warning", lambda _, *values: told.append(values))
    answers = ["DNS lookups failed", "dns " * 600, "dns " * 900]
    short, long, longer = f1_scores(Encoder(limitless), answers, ["Name resolution broke"] * 3)
    assert math.isfinite(short)
    assert long == pytest.approx(longer)
    assert told == [(512, "2")]


def test_roberta_keeps_the_space_before_its_first_word(tmp_path):
    names = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "Ġ", "a", "Ġa"]
    vocabulary = {name: number for number, name in enumerate(names)}
    tokenizer = transformers.RobertaTokenizer(vocab=vocabulary, merges=[("Ġ", "a")])
    encoder = Encoder(tiny(tmp_path, transformers.RobertaConfig, tokenizer))
    assert encoder.tokenize(["a a", " "]) == [[0, 7, 7, 2], [0, 2]]


def test_a_layer_that_the_model_lacks_is_named(limitless):
    with pytest.raises(CloudirError, match=r"has 2 layers, and scoring\.bertscore_layer is 5"):
        Encoder(limitless.model_copy(update={"bertscore_layer": 5}))
