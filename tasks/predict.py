"""Ask a model."""

import logging
from functools import partial

from cloudir.errors import Problem
from cloudir.evaluation import questions
from cloudir.evaluation.selection import Selection
from cloudir.models.backends import generate
from cloudir.models.request import Reply, Request, Workload
from cloudir.models.sending import buy
from cloudir.records import Deliver
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.tasks.step import step
from cloudir.tasks.workers import run_work

_log = logging.getLogger(__name__)


@step("ask {name}")
def predict(settings: Settings, name: str, selection: Selection) -> list[Problem]:
    store, model = Store(settings.home), settings.models[name]
    plan = questions.plan(settings, name, selection)
    requests = questions.pending(store, name, model, plan)
    if model.is_retired:
        return _retirement(store, name, f"{model.retired}")
    problems = []
    for source in plan.withheld:
        message = (
            f"It is not on this machine, so it was not shown the private source {source}. To "
            f'allow that, set allow_models = ["{name}"] under [sources.{source}].'
        )
        if source in selection.sources:
            problems.append(Problem("model", name, message))
        else:
            _log.info("%s: %s", name, message)
    for part in filter(None, _by_machine(settings, requests)):
        stops = buy(settings, name, part, partial(_dispatch, settings))
        _tell_outcomes(store, name, part)
        if stops:
            return problems + stops
    return problems


@step("carry answers over")
def carry_over(settings: Settings) -> None:
    with Store(settings.home).transaction() as session:
        session.execute("questions.carry_over")


@step("check prompts")
def tell_of_other_prompts(settings: Settings, release: str) -> None:
    with Store(settings.home).transaction() as session:
        names = ", ".join(session.values("questions.under_other_prompts", release=release))
    if names:
        _log.warning("Not shown until evaluated with today's prompts: %s", names)


def _by_machine(settings: Settings, requests: list[Request]) -> list[list[Request]]:
    """Private text stays off a cluster. With no cluster, one job loads the model only once."""
    if not settings.operations.dask_scheduler:
        return [requests]
    return [[r for r in requests if r.is_private == is_private] for is_private in (False, True)]


def _dispatch(settings: Settings, job: Workload, save: Deliver[Reply]) -> None:
    if job.model.backend == "baseline":
        return generate(job, save)
    is_private = any(request.is_private for request in job.requests)
    work, needs_gpu = partial(generate, job), job.model.needs_gpu
    return run_work(settings, work, save, name=job.name, needs_gpu=needs_gpu, is_private=is_private)


def _retirement(store: Store, name: str, day: str) -> list[Problem]:
    message = f"Its vendor retired it on {day}. Its results are kept, and it is no longer asked."
    with store.transaction() as session:
        if session.values("questions.note_retirement", model=name):
            return [Problem("model", name, message, failed=False)]
    _log.info("%s: skipped, as it is retired", name)
    return []


def _tell_outcomes(store: Store, name: str, requests: list[Request]) -> None:
    with store.transaction() as session:
        rows = session.rows("answers.outcomes", requests=[request.key for request in requests])
    if any(row["outcome"] != "ok" for row in rows):
        counts = ", ".join(f"{row['answers']:,} {row['outcome']}" for row in rows)
        _log.info("New answers of %s: %s", name, counts)
