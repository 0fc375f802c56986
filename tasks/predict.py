"""Ask a model."""

import logging

from cloudir.errors import Problem
from cloudir.evaluation import questions
from cloudir.evaluation.selection import Selection
from cloudir.models.request import Request
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.tasks.step import step
from cloudir.tasks.workers import sender_for_run

_log = logging.getLogger(__name__)


@step("ask {name}")
def predict(settings: Settings, name: str, selection: Selection) -> list[Problem]:
    store, planner = Store(settings.home), questions.Planner(settings, selection)
    plan = planner.plan(name)
    planner.record(plan)
    try:
        if plan.model.is_retired:
            return _retirement(store, name, f"{plan.model.retired}")
        problems = _withheld(plan, selection)
        if requests := questions.pending(store, plan):
            problems += sender_for_run(settings).send(name, requests)
            _log_outcomes(store, name, requests)
        return problems
    finally:
        questions.put_in_force(store, plan)


@step("check prompts")
def warn_of_other_prompts(settings: Settings, release: str) -> None:
    with Store(settings.home).transaction() as session:
        names = ", ".join(session.values("questions.under_other_prompts", release=release))
    if names:
        _log.warning("Not shown until evaluated with today's prompts: %s", names)


def _withheld(plan: questions.Plan, selection: Selection) -> list[Problem]:
    """A source that the model may not read is a failure only if it was asked for by name."""
    name = plan.name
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
    return problems


def _retirement(store: Store, name: str, day: str) -> list[Problem]:
    message = f"Its vendor retired it on {day}. Its results are kept, and it is no longer asked."
    with store.transaction() as session:
        if session.values("questions.note_retirement", model=name):
            return [Problem("model", name, message, failed=False)]
    _log.info("%s: skipped, as it is retired", name)
    return []


def _log_outcomes(store: Store, name: str, requests: list[Request]) -> None:
    with store.transaction() as session:
        rows = session.rows("answers.outcomes", requests=[request.key for request in requests])
    if any(row["outcome"] != "ok" for row in rows):
        counts = ", ".join(f"{row['answers']:,} {row['outcome']}" for row in rows)
        _log.info("New answers of %s: %s", name, counts)
