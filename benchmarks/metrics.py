"""The four metrics against their libraries called the usual way: same scores, and how much quicker.

    python benchmarks/metrics.py HOME [--pairs 2000] [--fp32] [--cpu-time]

HOME is a crawled home. Each of its references gets five answers, as a model would give, and every
answer is another text: one to three sentences in a row of a real report. No answer comes twice, so
the gain from embedding a repeated text once is left out. Loading the models is not timed.
"""

import argparse
import random
import time
from collections.abc import Callable

import torch
from bert_score import BERTScorer
from nltk.tokenize import PunktSentenceTokenizer, word_tokenize
from nltk.translate.meteor_score import meteor_score
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu import sentence_bleu

import cloudir
from cloudir.scoring.metrics import PAPER_METRICS, metric
from cloudir.scoring.metrics.bertscore.encoder import tuning_for
from cloudir.scoring.scorer import Pair
from cloudir.settings.evaluation import ScoringSettings

Scorer = Callable[[list[str], list[str]], list[float]]
SETTINGS = ScoringSettings()
SPLITTER = PunktSentenceTokenizer()


def real_pairs(home: str, count: int) -> tuple[list[str], list[str]]:
    with cloudir.connect(home) as connection:
        rows = connection.sql(
            "SELECT any_value(report ORDER BY item_id), reference FROM items "
            "JOIN incidents USING (source, incident_id) GROUP BY ALL ORDER BY min(item_id)"
        ).fetchall()
    chance, pairs = random.Random(0), {}
    for report, reference in rows:
        sentences = SPLITTER.tokenize(" ".join(report.split()))
        for start in chance.sample(range(len(sentences)), min(5, len(sentences))):
            words = " ".join(sentences[start : start + chance.randint(1, 3)]).split()
            pairs.setdefault(" ".join(words[:75]), reference)
    if len(pairs) < count:
        raise SystemExit(f"{home} gives only {len(pairs)} pairs. Crawl more, or lower --pairs.")
    return list(pairs)[:count], list(pairs.values())[:count]


def usual_scorers() -> dict[str, Scorer]:
    rouge = RougeScorer(["rougeL"])
    bert = BERTScorer(model_type=SETTINGS.bertscore_model, num_layers=SETTINGS.bertscore_layer)

    def words(text: str) -> list[str]:
        sentences = SPLITTER.tokenize(text.lower())
        return [word for each in sentences for word in word_tokenize(each, preserve_line=True)]

    def each_pair(score: Callable[[str, str], float]) -> Scorer:
        return lambda answers, references: map(score, answers, references)

    return {
        "bleu4": each_pair(lambda a, r: sentence_bleu(a.lower(), [r.lower()]).score),
        "rouge_l": each_pair(lambda a, r: 100 * rouge.score(r, a)["rougeL"].fmeasure),
        "meteor": each_pair(lambda a, r: 100 * meteor_score([words(r)], words(a))),
        "bertscore": lambda answers, references: (
            100 * bert.score(answers, references)[2]
        ).tolist(),
    }


def our_scorer(name: str, settings: ScoringSettings) -> Scorer:
    score = metric(name, settings).score
    return lambda *texts: [each.score for each in score([*map(Pair, *texts)])]


def timed(
    clock: Callable[[], float], scorer: Scorer, answers: list[str], references: list[str]
) -> tuple[list[float], float]:
    start = clock()
    scores = list(scorer(answers, references))
    return scores, clock() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home")
    parser.add_argument("--pairs", type=int, default=2000)
    parser.add_argument("--fp32", action="store_true", help="as on a processor with no bf16")
    parser.add_argument(
        "--cpu-time", action="store_true", help="for a busy machine; set OMP_NUM_THREADS=1 too"
    )
    options = parser.parse_args()
    clock = time.process_time if options.cpu_time else time.perf_counter
    answers, references = real_pairs(options.home, options.pairs)
    settings = ScoringSettings(half_precision=not options.fp32)
    ours, usual = {name: our_scorer(name, settings) for name in PAPER_METRICS}, usual_scorers()
    device = "cuda" if torch.cuda.is_available() else "cpu"
    print(f"{len(answers)} pairs, {device}, {torch.get_num_threads()} threads")
    print(tuning_for(device, settings.half_precision))
    print(f"{'metric':10} {'usual s':>8} {'ours s':>8} {'ratio':>6} {'largest difference':>19}")
    totals = [0.0, 0.0]
    for name in PAPER_METRICS:
        for scorer in (ours[name], usual[name]):
            timed(clock, scorer, ["A first call loads what it needs."], ["So it is not timed."])
        # Ours goes first, so whatever the libraries cache works for the other side.
        scores, seconds = timed(clock, ours[name], answers, references)
        expected, usual_seconds = timed(clock, usual[name], answers, references)
        error = max(abs(a - b) for a, b in zip(scores, expected, strict=True))
        totals = [totals[0] + usual_seconds, totals[1] + seconds]
        ratio = usual_seconds / seconds
        print(f"{name:10} {usual_seconds:8.2f} {seconds:8.2f} {ratio:6.2f} {error:19.2g}")
    print(f"{'all four':10} {totals[0]:8.2f} {totals[1]:8.2f} {totals[0] / totals[1]:6.2f}")


if __name__ == "__main__":
    main()
