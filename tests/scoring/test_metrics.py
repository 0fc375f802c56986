import subprocess
import sys
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.tokenize import PunktSentenceTokenizer, word_tokenize
from nltk.translate.meteor_score import meteor_score
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu import sentence_bleu

import cloudir
from cloudir.scoring.metrics import PAPER_METRICS, metric
from cloudir.scoring.metrics.bleu4 import corpus_bleu
from cloudir.scoring.scorer import Pair
from cloudir.settings.evaluation import ScoringSettings
from cloudir.text.rouge_l import rouge_l
from tests.support.texts import TEXTS


@cache
def scorer(name):
    score = metric(name, ScoringSettings()).score
    return lambda *texts: [each.score for each in score([*map(Pair, *texts)])]


def words(text):
    sentences = PunktSentenceTokenizer().tokenize(text.lower())
    return [word for each in sentences for word in word_tokenize(each, preserve_line=True)]


LIBRARIES = {
    "bleu4": lambda a, r: sentence_bleu(a.lower(), [r.lower()]).score,
    "rouge_l": lambda a, r: 100 * RougeScorer(["rougeL"]).score(r, a)["rougeL"].fmeasure,
    "meteor": lambda a, r: 100 * meteor_score([words(r)], words(a)),
}


@pytest.mark.parametrize("name", LIBRARIES)
@given(answer=TEXTS, reference=TEXTS)
def test_a_lexical_metric_equals_its_library(name, answer, reference):
    expected = min(LIBRARIES[name](answer, reference), 100)  # sacrebleu can round above it
    assert list(scorer(name)([answer], [reference])) == [expected]


@given(*[st.lists(st.sampled_from("abc"), max_size=90).map(" ".join)] * 2)
def test_rouge_l_is_exact_where_words_repeat(answer, reference):
    assert rouge_l(answer, reference) == LIBRARIES["rouge_l"](answer, reference)


def test_the_rules_for_blank_short_long_and_non_latin_texts():
    plain, russian, long = "cache node ran dry", "Сбой базы данных", "disk full " * 2000
    pairs = [(plain, plain), ("DNS", "dns"), (russian, russian), (long, long)]
    pairs += [("", plain), (" \n", plain), (None, plain), (plain, ""), ("", "")]
    frame = cloudir.score(*zip(*pairs, strict=True))
    assert frame.columns == list(PAPER_METRICS)
    # METEOR charges even a copy for its one chunk: half of (1 / words) cubed.
    assert frame["meteor"].to_list() == pytest.approx([99.22, 50, 98.15, 100] + [0] * 5, abs=0.01)
    for name in ("bleu4", "rouge_l", "bertscore"):
        assert frame[name].to_list() == pytest.approx([100] * 4 + [0] * 5, abs=0.01)
        assert frame[name].max() <= 100


@pytest.mark.parametrize(
    ("answer", "reference", "expected"),
    [
        ("Сбой сети", "сбой базы", 50),
        ("数据库故障", "数据库恢复", 60),
        ("DNS 장애", "dns 복구", 50),
    ],
)
def test_rouge_l_reads_other_scripts(answer, reference, expected):
    assert rouge_l(answer, reference) == pytest.approx(expected)


def test_corpus_bleu_counts_every_item_whatever_their_order():
    answers = ["the primary database ran out of disk", "no idea at all"]
    references = [answers[0], "an expired certificate broke every login"]
    # Precisions 7/11, 6/9, 5/7 and 4/5, and 11 words for 13.
    assert corpus_bleu(answers, references) == pytest.approx(58.50, abs=0.01)
    assert corpus_bleu(answers[::-1], references[::-1]) == corpus_bleu(answers, references)


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ((["a", "b"], ["a"]), "2 candidates and 1 references"),
        ((["a"], [["a", "b"]]), r"references\[0\] is list"),
        (("a", "a", "rouge"), "Did you mean rouge_l"),
    ],
)
def test_score_names_a_mistake(arguments, told):
    with pytest.raises(cloudir.CloudirError, match=told):
        cloudir.score(*arguments)


def test_the_package_is_light_and_scores_with_no_store(tmp_path, monkeypatch):
    monkeypatch.setenv("CLOUDIR_HOME", str(tmp_path / "home"))
    script = (
        "import sys, cloudir\n"
        "assert not {'duckdb', 'numpy', 'polars', 'pydantic'} & set(sys.modules)\n"
        "assert cloudir.score('disk full', 'disk gone', 'rouge_l').rows() == [(50,)]"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    assert not (tmp_path / "home").exists()
