"""From items to scores."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Annotated, Any

from prefect import Flow, State, flow
from prefect.states import Completed

from cloudir.errors import Problem, raise_if_failed
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.evaluation.prompt_config import frozen_settings
from cloudir.evaluation.questions import Planner, put_in_force
from cloudir.evaluation.selection import check_askable, why_nothing_is_chosen
from cloudir.flows import forms
from cloudir.flows.asking import ask_baselines, ask_models, side_by_side
from cloudir.flows.judging import ask_and_judge
from cloudir.flows.outcome import exclusive, named_after, problems_of
from cloudir.flows.run_log import results
from cloudir.flows.stopping import followed_in_the_ui
from cloudir.models.requirements import gpus
from cloudir.records import LIVE, Mode, Split, Task, Tier
from cloudir.scoring.judge import judge_of_run
from cloudir.scoring.metrics import METRICS, metric
from cloudir.scoring.pairs import Answers
from cloudir.settings import Settings, load_settings
from cloudir.store.live import Store
from cloudir.tasks.predict import Asking, warn_of_other_prompts
from cloudir.tasks.score import judge_answers, score
from cloudir.tasks.step import is_recorded
from cloudir.tasks.store import publish_snapshot
from cloudir.tasks.validate import validate_scores

_log = logging.getLogger(__name__)
_RUN_NAME = named_after("models", "every model")
_Announce = Callable[[list[Problem]], None]


@flow(flow_run_name=_RUN_NAME)
@forms.answered
def evaluate(
    models: forms.Models = None,
    task: Annotated[Task | None, forms.field("--task")] = None,
    mode: Annotated[Mode | None, forms.field("--mode")] = None,
    sources: forms.Sources = None,
    limit: Annotated[int | None, forms.field("--limit", minimum=1)] = None,
    release: Annotated[str | None, forms.field("--release")] = None,
    sample: Annotated[int | None, forms.field("--sample", minimum=1)] = None,
    since: forms.Since = None,
    wait: Annotated[bool, forms.field("--wait")] = False,
    until: Annotated[date | None, forms.field("--until")] = None,
    split: Annotated[Split | None, forms.field("--split")] = None,
    tiers: Annotated[list[Tier] | None, forms.field("--tier")] = None,
    failure_type: Annotated[str | None, forms.field("--failure-type")] = None,
    judge: Annotated[str | None, forms.field("--judge")] = None,
) -> list[Problem] | State[Any]:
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
        sources=tuple(dict.fromkeys(sources or ())),
        task=task,
        mode=mode,
        split=split,
        tiers=tuple(tiers or ()),
        failure_type=failure_type or None,
        since=since,
        until=until,
        sample=sample,
        limit=limit,
    )
    if not forms.is_deployed():  # a night asks its own items, or none
        return _evaluate(settings, chosen, models, judge, wait)
    with followed_in_the_ui():
        judge_of_run(settings, judge)
        settings.chosen_models(models)
        with Store(settings.home).transaction() as session:
            chosen = chosen.or_release(session)
        if reason := why_nothing_is_chosen(settings, chosen):
            results.warning("%s", reason)
            return Completed(name="Nothing to ask", message=reason)
        return _evaluate(settings, chosen, models, judge, wait)


def evaluation_with(
    settings: Settings, announce: _Announce
) -> Flow[[ItemFilter, list[str] | None, str | None, bool], list[Problem]]:
    """The same flow for a command, whose options may have changed the settings.

    It has no form, which would let anyone at the UI send a key to an address of their choice.
    """

    @flow(name="evaluate", flow_run_name=_RUN_NAME)
    def run(
        chosen: ItemFilter, models: list[str] | None, judge: str | None, wait: bool
    ) -> list[Problem]:
        return _evaluate(settings, chosen, models, judge, wait, announce)

    return run


def _evaluate(
    settings: Settings,
    chosen: ItemFilter,
    models: list[str] | None,
    judge: str | None,
    wait: bool,
    announce: _Announce | None = None,
) -> list[Problem]:
    """`announce` is called once the named models have a score by the metric that ranks."""
    check_askable(settings, chosen)
    judge = judge_of_run(settings, judge)
    entries = settings.chosen_models(models)
    named = [name for name in entries if models and entries[name].backend != "baseline"]
    # Beside models that give one answer, nobody needs the baselines' Top5.
    ranks = 1 if named and all(settings.models[name].answers == 1 for name in named) else 5
    needed = Answers(chosen.boards, ranks=ranks)
    with exclusive(settings, "evaluation"):
        if chosen.release != LIVE and (frozen := frozen_settings(settings)):
            _log.warning(
                "The release %s uses its own %s, and not those in the settings. A model with "
                "prompts in its entry runs as a marked variant.",
                chosen.release,
                ", ".join(frozen),
            )
        asking = Asking(Planner(settings, chosen), wait)
        meanwhile = partial(_score_meanwhile, settings, needed)
        if judge:
            problems = ask_and_judge(asking, models, judge, meanwhile)
        elif announce and named:
            early = partial(_score_early, asking, Answers(chosen, named, ranks=1))
            problems = side_by_side(asking, named, meanwhile, early)
            early(())
            publish_snapshot(settings)
            announce(problems)
            problems += ask_baselines(asking, models)
        else:
            problems = ask_models(asking, models, meanwhile)
        warn_of_other_prompts(settings, chosen.release)
        problems += _score(settings, needed)
        for row in Store(settings.home).rows("status.models") if is_recorded() else ():
            if row["model"] in entries:
                results.info("Asked %(model)s. In all, %(detail)s.", row)
        return raise_if_failed(problems)


@flow
@followed_in_the_ui()
def score_imported(release: str, item_ids: dict[Mode, list[str]]) -> list[Problem]:
    """Have the baselines answer the items of imported answers, and score them all."""
    settings, problems = load_settings(), []
    names = [n for n, model in settings.chosen_models().items() if model.backend == "baseline"]
    for mode, ids in item_ids.items():
        asking = Asking(Planner(settings, ItemFilter(release, mode=mode), ids))
        # Nobody named the baselines, so their failures are only warnings.
        problems += [replace(each, failed=False) for each in ask_baselines(asking, names)]
    return raise_if_failed(problems + _score(settings, Answers(ItemFilter(release))))


@flow
@followed_in_the_ui()
def score_answers(
    chosen: ItemFilter, judge: str | None = None, models: list[str] | None = None
) -> list[Problem]:
    """Score the stored answers by every metric or, if a `judge` is named, those chosen by it."""
    settings = load_settings()
    if not judge:
        return raise_if_failed(_score(settings, Answers(ItemFilter(chosen.release))))
    with exclusive(settings, "judge"):
        answers = Answers(chosen, models or ())
        problems = problems_of("model", judge, judge_answers, settings, judge, answers)
        publish_snapshot(settings)
        return raise_if_failed(problems)


def _score_early(asking: Asking, answers: Answers, running: Sequence[str]) -> None:
    """By the metric that ranks alone, so that its score is there soon after the last answer."""
    settings = asking.sender.settings
    with suppress(Exception):
        for plan in list(asking.plans.values()) if running else ():
            put_in_force(Store(settings.home), plan)
        for name in {settings.scoring.rank_by}.intersection(_may_run(settings, running)):
            score.fn(settings, name, answers.chosen.release, answers, is_quiet=bool(running))


def _score_meanwhile(settings: Settings, answers: Answers, running: Sequence[str]) -> None:
    """A failure here is met again, and reported, by the scoring at the end."""
    for name in _may_run(settings, running):
        with suppress(Exception):
            score(settings, name, answers.chosen.release, answers)
    with suppress(Exception):
        publish_snapshot(settings)


def _may_run(settings: Settings, running: Sequence[str]) -> list[str]:
    """The metrics that can score while these models are being asked."""
    is_here = not settings.operations.dask_scheduler
    gpu_is_taken = is_here and any(settings.models[n].needs_gpu for n in running) and bool(gpus())
    return [n for n in METRICS if not (gpu_is_taken and metric(n, settings.scoring).needs_gpu)]


def _score(settings: Settings, answers: Answers) -> list[Problem]:
    problems = []
    for name in METRICS:
        problems += problems_of("run", name, score, settings, name, answers.chosen.release, answers)
    problems += problems_of("validation", "scores", validate_scores, settings)
    publish_snapshot(settings)
    return problems
