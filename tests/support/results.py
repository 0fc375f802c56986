"""Results made up in memory, for the tests of statistics."""

import numpy as np

from cloudir.analysis.results import Entry, Items, Model, Results


def entry_of(name, top1, mode="zero-shot", cutoff=None, metrics=("rouge_l",), **fields):
    """`top1` is one list for every metric, or a list a metric. NaN is an unanswered item."""
    scores = dict(zip(metrics, np.atleast_2d(np.array(top1, dtype=float)), strict=True))
    ones = np.ones(len(scores[metrics[0]]))
    defaults = {"answers": 5 * ones, "words": 30 * ones, "failed": 0 * ones, "dollars": 0 * ones}
    defaults |= {"no_temperature": 0 * ones, "no_logprobs": 0 * ones}
    model = Model(name, name.startswith("base"), open_weights=False, cutoff=cutoff)
    top5 = {
        metric: values + 1 for metric, values in scores.items() if metric not in ("match", "judge")
    }
    return Entry(model, mode, **defaults | fields, top1=scores, top5=top5)


def results_of(*entries, judge=None, agreement=None, **columns):
    """Public root causes of one source, unless `columns` has a value or a list to say otherwise."""
    size = len(entries[0].answers)
    ids = [f"item{place}" for place in range(size)]
    defaults = {"item_id": ids, "incident_id": ids, "source": "acme", "private": False}
    defaults |= {"task": "root_cause", "tier": "auto", "split": "test", "day": "2026-01-01"}
    defaults |= {"failure_type": "other"}
    kinds = {"private": bool, "day": "datetime64[D]"}
    arrays = {
        name: np.broadcast_to(np.array(value, dtype=kinds.get(name, object)), size)
        for name, value in (defaults | columns).items()
    }
    signatures = {metric: metric for metric in entries[0].top1}
    judges, agreements = ({"all": judge}, {judge.signature: agreement}) if judge else ({}, {})
    return Results(Items(**arrays), list(entries), list(signatures), signatures, judges, agreements)
