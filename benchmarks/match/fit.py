"""Fit the weights of `match`, and show how well they follow the grades.

    python benchmarks/match/fit.py [--weights N] [--items FILE] [--write]

answers.jsonl holds the answers and their model-labelled grades, and features.csv what was measured
of each, so fitting needs no model and no vendor's text. After a change to the features, models or
word lists, measure again with --items: JSON Lines whose `input` and `reference` columns hold the
graded items' texts, which are found by their hashes. --write puts the fit into the weights' file.
"""

import argparse
import hashlib
import json
import re
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from cloudir.records import TASKS
from cloudir.scoring.metrics.match.features import Reader
from cloudir.scoring.metrics.match.weights import Weights, load_weights
from cloudir.scoring.scorer import Pair
from cloudir.settings.evaluation import ScoringSettings

ANSWERS, MEASURED = (Path(__file__).with_name(name) for name in ("answers.jsonl", "features.csv"))
FEATURES = "lead_kinds kinds_covered unknown_kind similarity support detail guesses".split()  # noqa: SIM905
GUESSES = ["model", "model-short", "model-title-only"]
NATURAL = [*GUESSES, "constant", "other-incident", "copy-input"]
TRICKS = ["constant", "copy-input", "swapped", "shotgun"]
FOLDS = 5
# A regression hedges towards the middle. This moves wrong answers nearer 0, and right ones 100.
SHARPNESS = 1.5
# Copies of the reference are many and alike. They only keep the fit from punishing overlap.
COPY_WEIGHT = 0.2
# Stands for a vendor's text in an answer: its hash, and perhaps which characters of it.
QUOTATION = re.compile(r"<<(\w+)(?: (\d+):(\d+))?>>")
FITTED = "# Fitted by benchmarks/match/fit.py.\n"


def json_lines(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def measure(weights: Weights, items: Path) -> None:
    found = (row[column] for row in json_lines(items) for column in ("input", "reference"))
    texts = {hashlib.sha256(text.encode()).hexdigest()[:12]: text for text in found}

    def quoted(mark: re.Match) -> str:
        if mark[1] not in texts:
            raise SystemExit(f"{items} lacks the text {mark[1]}. See docs/match.md, Refitting.")
        return texts[mark[1]][slice(*(end and int(end) for end in mark.groups()[1:]))]

    pairs = [
        Pair(*(QUOTATION.sub(quoted, text) for text in marked), item["task"])
        for item in json_lines(ANSWERS)
        for answer in item["answers"].values()
        for marked in [(answer["text"], item["reference"], item["input"])]
    ]
    measured = Reader(replace(weights, entailment_from=0), half_precision=False).features(pairs)
    rows = [[each and each[name] for name in FEATURES] for each in measured]
    table = pl.DataFrame(rows, dict.fromkeys(FEATURES, pl.Float64), orient="row")
    graded().drop("grade").hstack(table).write_csv(MEASURED, float_precision=4)


def graded() -> pl.DataFrame:
    return pl.DataFrame(
        {"incident": item["incident_id"], "task": item["task"], "system": system}
        | {"grade": answer.get("grade")}
        for item in json_lines(ANSWERS)
        for system, answer in item["answers"].items()
    )


def fit(weights: Weights, answers: pl.DataFrame) -> Weights:
    """A partly right answer counts half as right and half as wrong."""
    coefficients = {}
    for task in TASKS:
        rows = answers.filter(task=task).drop_nulls()
        features, right = rows.select(FEATURES).to_numpy(), rows["grade"].to_numpy() / 2
        counts = np.where(rows["system"] == "reference", COPY_WEIGHT, 1)
        model = LogisticRegression(C=3, solver="newton-cholesky", tol=1e-8).fit(
            np.vstack([features, features]),
            np.repeat([1, 0], len(rows)),
            np.concatenate([counts * right, counts * (1 - right)]),
        )
        values = (SHARPNESS * np.concatenate([model.intercept_, model.coef_[0]])).round(2).tolist()
        coefficients[task] = dict(zip(["intercept", *FEATURES], values, strict=True))
    return replace(weights, coefficients=coefficients)


def scored(weights: Weights, answers: pl.DataFrame) -> pl.DataFrame:
    def score(row: dict) -> float:
        features = None if row["support"] is None else {name: row[name] for name in FEATURES}
        if features and not weights.needs_entailment(row["task"], features):
            features["support"] = 0
        return weights.score(row["task"], features)

    return answers.with_columns(score=pl.Series(map(score, answers.iter_rows(named=True))))


def cross_validated(weights: Weights, answers: pl.DataFrame) -> pl.DataFrame:
    """Each answer is scored by a fit that saw nothing of its incident."""
    folds = answers["incident"].rank("dense") % FOLDS
    return pl.concat(
        scored(fit(weights, answers.filter(folds != fold)), answers.filter(folds == fold))
        for fold in range(FOLDS)
    )


def figures(answers: pl.DataFrame) -> dict[str, float]:
    def auc(systems: list[str]) -> float:
        rows = answers.filter(pl.col("system").is_in(systems), pl.col("grade") != 1)
        return roc_auc_score(rows["grade"] == 2, rows["score"])

    score, grade = (
        answers.pivot("system", index="incident", values=column).drop("incident")
        for column in ("score", "grade")
    )
    mean = (score.mean() / 100).row(0, named=True)
    lengthened = (score["model"] - score["model-short"]) / 100
    return {
        "auc": auc(NATURAL),
        "within": np.mean([auc([system]) for system in GUESSES]),
        "meaning": (score["reworded"] > score["near-miss"]).mean(),
        "lead": mean["model"] - mean["constant"],
        "style": abs(lengthened.filter(grade["model"] == grade["model-short"]).mean()),
        "tricks": max(mean[system] for system in TRICKS) - mean["model-title-only"],
        "copy": mean["reference"],
    }


def report(title: str, answers: pl.DataFrame) -> None:
    print(title)
    for task in TASKS:
        shown = (
            f"{name} {value:.3f}" for name, value in figures(answers.filter(task=task)).items()
        )
        print(f"  {task}:", *shown)


def as_toml(weights: Weights) -> str:
    return "\n".join(
        f"[coefficients.{task}]\n"
        + "".join(f"{name} = {value}\n" for name, value in values.items())
        for task, values in weights.coefficients.items()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weights", type=int, default=ScoringSettings().match_weights)
    parser.add_argument("--items", type=Path)
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    shipped = load_weights(options.weights)
    if options.items:
        measure(shipped, options.items)
    keys = ["incident", "task", "system"]
    answers = graded().join(pl.read_csv(MEASURED), keys, maintain_order="left")
    fitted, held_out = fit(shipped, answers), cross_validated(shipped, answers)
    report("Fitted on all the answers", scored(fitted, answers))
    report("Cross-validated by incident", held_out)
    means = pl.len(), (50 * pl.col("grade")).mean().alias("by grades"), pl.col("score").mean()
    with pl.Config(tbl_rows=-1, float_precision=0):
        print(held_out.group_by("system", maintain_order=True).agg(means))
        print(held_out.drop_nulls("grade").group_by("grade").agg(means).sort("grade"))
    print(as_toml(fitted))
    if fitted == shipped:
        print(f"These are the shipped weights {shipped.number}.")
    elif options.write:
        file = Path(str(files(Weights.__module__) / f"{shipped.number}.toml"))
        kept = file.read_text(encoding="utf-8").partition(FITTED)[0]
        file.write_text(kept + FITTED + as_toml(fitted), encoding="utf-8")
    else:
        raise SystemExit(f"The shipped weights {shipped.number} differ from this fit.")


if __name__ == "__main__":
    main()
