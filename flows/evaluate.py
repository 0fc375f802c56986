"""From items to scores."""

import time
from collections.abc import Sequence
from concurrent import futures
from dataclasses import replace
from typing import Any

from prefect import flow

from cloudir.errors import Problem
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.evaluation.selection import missing_baselines
from cloudir.flows import forms
from cloudir.flows.outcome import exclusive, named_after, problems_of, raise_if_failed
from cloudir.models.requirements import gpus
from cloudir.records import LIVE
from cloudir.scoring.metrics import METRICS, metric
from cloudir.settings import Settings, load_settings
from cloudir.store.live import Store
from cloudir.tasks.predict import Asking, plan_requests, predict, warn_of_other_prompts
from cloudir.tasks.score import judge_answers, score
from cloudir.tasks.store import publish_snapshot
from cloudir.tasks.validate import validate_scores

# Scoring takes processor time from the calls, so models that end close together are scored once.
_SECONDS_BETWEEN_LOOKS, _SECONDS_BETWEEN_SCORINGS = 15, 600


@flow(flow_run_name=named_after("models", "every model"))
def evaluate(
    models: forms.Models = None,
    task: forms.OneTask = None,
    mode: forms.OneMode = None,
    sources: forms.Sources = None,
    limit: forms.Limit = None,
    release: forms.Release = None,
    sample: forms.Sample = None,
    since: forms.Since = None,
    wait: forms.Wait = False,
    until: forms.Until = None,
    split: forms.OneSplit = None,
    tiers: forms.Tiers = None,
    failure_type: forms.FailureType = None,
) -> list[Problem]:
    """Ask the models what they have not yet answered, and score the answers.

    Args:
        models: The models to ask, beside the baselines; those in the settings if left out.
        task: Only this task.
        mode: Only this mode.
        sources: Only these sources' items.
        limit: Only this many of each task's newest items.
        release: A frozen release instead of the current data.
        sample: Only this many of each task's items, drawn at random, the same for every model.
        since: Only incidents from this day on.
        wait: Stay until the models' batches have ended, which can take a day.
        until: Only incidents up to this day.
        split: Only the pool's items, or the test items.
        tiers: Only items whose labels have these tiers.
        failure_type: Only this type of failure.
    """
    settings = load_settings()
    chosen = ItemFilter(
        release=release or LIVE,
        sources=tuple(sources or ()),
        task=task,
        mode=mode,
        split=split,
        tiers=tuple(tiers or ()),
        failure_type=failure_type,
        since=since,
        until=until,
        sample=sample,
        limit=limit,
    )
    with Store(settings.home).transaction() as session:
        chosen.check(session, settings)
    with exclusive(settings, "evaluation"):
        asking, named = Asking(settings, wait), settings.chosen_models(models)
        baselines = [name for name in named if named[name].backend == "baseline"]
        problems = []
        for name in baselines:
            state = predict(settings, name, chosen, asking, return_state=True)
            problems += problems_of(state, "model", name)
        for name, most in missing_baselines(settings, models).items():
            state = predict(settings, name, chosen, asking, most, return_state=True)
            # Nobody named this baseline, so its failure is only a warning.
            problems += [replace(each, failed=False) for each in problems_of(state, "model", name)]
        if others := [name for name in named if name not in baselines]:
            problems += _ask_side_by_side(settings, others, chosen, asking)
        warn_of_other_prompts(settings, chosen.release)
        return raise_if_failed(problems + _score(settings, chosen.release))


@flow
def score_answers(
    chosen: ItemFilter, judge: str | None = None, models: list[str] | None = None
) -> list[Problem]:
    """Score the stored answers by every metric or, if a `judge` is named, those chosen by it."""
    settings = load_settings()
    if not judge:
        return raise_if_failed(_score(settings, chosen.release))
    with exclusive(settings, "judge"):
        state = judge_answers(settings, judge, chosen, models or (), return_state=True)
        publish_snapshot(settings)
        return raise_if_failed(problems_of(state, "model", judge))


def _ask_side_by_side(
    settings: Settings, names: Sequence[str], chosen: ItemFilter, asking: Asking
) -> list[Problem]:
    """Each model has a thread. This one scores what has come, while slower models go on."""
    plan_requests(asking, names, chosen)
    runs: dict[str, Any] = {}
    try:
        for name in names:
            runs[name] = predict.submit(settings, name, chosen, asking)
        threads = {run.wrapped_future: name for name, run in runs.items()}
        running, scored_at = len(threads), time.monotonic()
        while rest := futures.wait(threads, _SECONDS_BETWEEN_LOOKS).not_done:
            if len(rest) < running or time.monotonic() - scored_at > _SECONDS_BETWEEN_SCORINGS:
                _score_meanwhile(settings, chosen.release, [threads[each] for each in rest])
                running, scored_at = len(rest), time.monotonic()
    finally:
        asking.sender.stop.set()  # Ctrl-C and a cancellation reach only this thread
        for run in runs.values():
            run.wait()
    return [each for name in names for each in problems_of(runs[name].state, "model", name)]


def _score_meanwhile(settings: Settings, release: str, running: Sequence[str]) -> None:
    """A failure here is met again, and reported, by the scoring at the end."""
    is_here = not settings.operations.dask_scheduler
    gpu_is_taken = is_here and any(settings.models[n].needs_gpu for n in running) and bool(gpus())
    for name in METRICS:
        if not (gpu_is_taken and metric(name, settings.scoring).needs_gpu):
            score(settings, name, release, return_state=True)
    publish_snapshot(settings, return_state=True)


def _score(settings: Settings, release: str) -> list[Problem]:
    problems = []
    for name in METRICS:
        problems += problems_of(score(settings, name, release, return_state=True), "run", name)
    problems += problems_of(validate_scores(settings, return_state=True), "validation", "scores")
    publish_snapshot(settings)
    return problems
