"""From items to scores."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from functools import partial
from typing import Annotated

from prefect import flow

from cloudir.errors import Problem, raise_if_failed
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.evaluation.questions import Planner
from cloudir.evaluation.selection import check_askable
from cloudir.flows import forms
from cloudir.flows.asking import ask_models
from cloudir.flows.judging import ask_and_judge
from cloudir.flows.outcome import exclusive, named_after, problems_of
from cloudir.models.requirements import gpus
from cloudir.records import LIVE, Mode, Split, Task, Tier
from cloudir.scoring.judge import judge_of_run
from cloudir.scoring.metrics import METRICS, metric
from cloudir.scoring.pairs import Answers
from cloudir.settings import Settings, load_settings
from cloudir.tasks.predict import Asking, warn_of_other_prompts
from cloudir.tasks.score import judge_answers, score
from cloudir.tasks.store import publish_snapshot
from cloudir.tasks.validate import validate_scores


@flow(flow_run_name=named_after("models", "every model"))
def evaluate(
    models: forms.Models = None,
    task: Annotated[Task | None, forms.label("Task")] = None,
    mode: Annotated[Mode | None, forms.label("Mode")] = None,
    sources: forms.Sources = None,
    limit: Annotated[int | None, forms.label("Number of newest items", minimum=1)] = None,
    release: Annotated[str | None, forms.label("Release")] = None,
    sample: Annotated[int | None, forms.label("Number of items to draw", minimum=1)] = None,
    since: forms.Since = None,
    wait: Annotated[bool, forms.label("Wait for batches")] = False,
    until: Annotated[date | None, forms.label("Latest day")] = None,
    split: Annotated[Split | None, forms.label("Split")] = None,
    tiers: Annotated[list[Tier] | None, forms.label("Label tiers")] = None,
    failure_type: Annotated[str | None, forms.label("Type of failure")] = None,
    judge: Annotated[str | None, forms.label("Judge")] = None,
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
        judge: The model that judges the first-ranked answers, within the same budget.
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
    check_askable(settings, chosen)
    judge = judge_of_run(settings, judge)
    with exclusive(settings, "evaluation"):
        asking = Asking(Planner(settings, chosen), wait)
        meanwhile = partial(_score_meanwhile, settings, chosen.release)
        if judge:
            problems = ask_and_judge(asking, models, judge, meanwhile)
        else:
            problems = ask_models(asking, models, meanwhile)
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
        answers = Answers(chosen, models or ())
        problems = problems_of("model", judge, judge_answers, settings, judge, answers)
        publish_snapshot(settings)
        return raise_if_failed(problems)


def _score_meanwhile(settings: Settings, release: str, running: Sequence[str]) -> None:
    """A failure here is met again, and reported, by the scoring at the end."""
    is_here = not settings.operations.dask_scheduler
    gpu_is_taken = is_here and any(settings.models[n].needs_gpu for n in running) and bool(gpus())
    for name in METRICS:
        if not (gpu_is_taken and metric(name, settings.scoring).needs_gpu):
            with suppress(Exception):
                score(settings, name, release)
    with suppress(Exception):
        publish_snapshot(settings)


def _score(settings: Settings, release: str) -> list[Problem]:
    problems = []
    for name in METRICS:
        problems += problems_of("run", name, score, settings, name, release)
    problems += problems_of("validation", "scores", validate_scores, settings)
    publish_snapshot(settings)
    return problems
