"""From items to scores."""

from dataclasses import replace
from datetime import date

from prefect import flow

from cloudir.errors import Problem
from cloudir.evaluation.selection import Selection, missing_baselines
from cloudir.flows.outcome import exclusive, named_after, problems_of, raise_if_failed
from cloudir.records import LIVE, Mode, Task
from cloudir.scoring.metrics import METRICS
from cloudir.scoring.pairs import Scope
from cloudir.settings import Settings, load_settings
from cloudir.store.live import Store
from cloudir.tasks.predict import predict, warn_of_other_prompts
from cloudir.tasks.score import judge_answers, score
from cloudir.tasks.store import publish_snapshot
from cloudir.tasks.validate import validate_scores


@flow(flow_run_name=named_after("models", "every model"))
def evaluate(
    models: list[str] | None = None,
    task: Task | None = None,
    mode: Mode | None = None,
    sources: list[str] | None = None,
    limit: int | None = None,
    release: str | None = None,
    sample: int | None = None,
    since: date | None = None,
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
    """
    settings = load_settings()
    selection = Selection(task, mode, tuple(sources or ()), limit, release or LIVE, sample, since)
    with Store(settings.home).transaction() as session:
        selection.check(settings, session)
    with exclusive(settings, "evaluation"):
        problems = []
        for name in settings.chosen_models(models):
            state = predict(settings, name, selection, return_state=True)
            problems += problems_of(state, "model", name)
        for name, items in missing_baselines(settings, models, selection).items():
            state = predict(settings, name, items, return_state=True)
            # Nobody named this baseline, so its failure is only a warning.
            problems += [replace(each, failed=False) for each in problems_of(state, "model", name)]
        warn_of_other_prompts(settings, selection.release)
        return raise_if_failed(problems + _score(settings, selection.release))


@flow
def score_answers(
    release: str = LIVE,
    judge: str | None = None,
    models: list[str] | None = None,
    task: Task | None = None,
    mode: Mode | None = None,
    sources: list[str] | None = None,
    limit: int | None = None,
) -> list[Problem]:
    """Score the stored answers by every metric or, if a `judge` is named, those chosen by it."""
    settings = load_settings()
    if not judge:
        return raise_if_failed(_score(settings, release))
    with exclusive(settings, "judge"):
        scope = Scope(release, models or (), task, mode, sources or (), limit)
        state = judge_answers(settings, judge, scope, return_state=True)
        publish_snapshot(settings)
        return raise_if_failed(problems_of(state, "model", judge))


def _score(settings: Settings, release: str) -> list[Problem]:
    problems = []
    for metric in METRICS:
        problems += problems_of(score(settings, metric, release, return_state=True), "run", metric)
    problems += problems_of(validate_scores(settings, return_state=True), "validation", "scores")
    publish_snapshot(settings)
    return problems
