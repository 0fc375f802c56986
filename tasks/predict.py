"""Ask a model, alone or beside others."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from threading import Lock

from cloudir.errors import Problem, raise_if_failed
from cloudir.evaluation import questions
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.models import prices, storage
from cloudir.models.request import Request, configuration
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.tasks.step import step
from cloudir.tasks.workers import sender_for_run

_log = logging.getLogger(__name__)


class Asking:
    """What the models of one run share. With `wait`, each stays until its batches have ended."""

    def __init__(self, planner: questions.Planner, wait: bool = False) -> None:
        self.planner, self.sender, self.wait = planner, sender_for_run(planner.settings), wait
        self.plans: dict[str, questions.Plan] = {}
        # If it is set, the paid models are asked about these items alone.
        self.covered: Collection[str] | None = None
        self._planning = Lock()
        self._turns: dict[str, Lock] = defaultdict(Lock)

    def plan(self, name: str, limit: int | None = None) -> questions.Plan:
        with self._planning:
            if name not in self.plans:
                plan = self.planner.plan(name, limit)
                self.planner.record(plan)
                self.plans[name] = plan
            return self.plans[name]

    def pending(self, plan: questions.Plan) -> list[Request]:
        if self.covered is not None and prices.is_paid(plan.model):
            covered = [each for each in plan.questions if each.item.item_id in self.covered]
            plan = replace(plan, questions=covered)
        return questions.pending(Store(self.sender.settings.home), plan)

    @contextmanager
    def turn(self, plan: questions.Plan) -> Iterator[None]:
        """Two names for one model take turns, or both would buy the same answers."""
        with self._planning:
            turn = self._turns[configuration(plan.model)]
        if not turn.acquire(blocking=False):
            self.sender.budget.leave(plan.name)
            turn.acquire()
        try:
            yield
        finally:
            turn.release()


@step("plan the requests")
def plan_requests(asking: Asking, names: Sequence[str]) -> None:
    """Before any model is asked, so that the first cannot spend the others' part of the budget."""
    plans = []
    for name in names:
        with suppress(Exception):  # the model's own task meets the error again, and reports it
            plans.append(asking.plan(name))
    priced = [plan for plan in plans if plan.model.budget_prices and not plan.model.is_retired]
    places = {item_id: place for place, item_id in enumerate(questions.item_order(priced))}
    for plan in priced:
        asked = questions.resumed(Store(asking.sender.settings.home), plan).questions
        order = {each.request.key: places[each.item.item_id] for each in asked}
        asking.sender.budget.set_order(order)
        asking.sender.expect(plan.name, asking.pending(plan), plan.in_batches)


@step("ask {name}")
def predict(asking: Asking, name: str, limit: int | None = None) -> list[Problem]:
    try:
        plan = asking.plan(name, limit)
        with asking.turn(plan):
            return raise_if_failed(_ask(asking, plan))
    finally:
        asking.sender.budget.leave(name)


def _ask(asking: Asking, plan: questions.Plan) -> list[Problem]:
    store, name = Store(asking.sender.settings.home), plan.name
    try:
        if plan.in_batches:
            enabled = list(asking.sender.settings.chosen_models())
            keys = [each.request.key for each in questions.resumed(store, plan).questions]
            store.execute("batches.adopt", model=name, enabled=enabled, requests=keys)
        problems = _collect(asking, name, wait=False) if plan.can_wait else []
        if plan.model.is_retired:
            return problems + _retirement(store, name, f"{plan.model.retired}")
        problems += _withheld(asking.sender.settings, plan, asking.planner.chosen)
        requests = _send(asking, plan, problems)
        _log_outcomes(store, name, requests)
        if plan.can_wait and (batches := storage.open_batches(store, name)):
            _log.info("%s: batches open: %s. A later run collects them.", name, len(batches))
        return problems
    finally:
        questions.conclude(store, plan)
        questions.put_in_force(store, plan)


def _send(asking: Asking, plan: questions.Plan, problems: list[Problem]) -> list[Request]:
    """Adds to the problems, and returns what was sent.

    An agent goes to its end in one round, unless each of its turns needs a batch, or it shares a
    turn with an item that has the same symptoms.
    """
    name, sent = plan.name, dict[str, Request]()
    has_agents = any(each.investigation for each in plan.questions)
    while True:
        requests = [each for each in asking.pending(plan) if each.key not in sent]
        sent |= {each.key: each for each in requests}
        found = asking.sender.send(name, requests, in_batches=plan.in_batches) if requests else []
        asking.sender.budget.leave(name)
        is_waiting = asking.wait and storage.open_batches(Store(asking.sender.settings.home), name)
        if is_waiting:
            found += _collect(asking, name, wait=True)
        problems += [each for each in found if each not in problems]
        may_go_on = has_agents and (requests or is_waiting) and (asking.wait or not plan.in_batches)
        if found or not may_go_on:
            return list(sent.values())


def _collect(asking: Asking, name: str, wait: bool) -> list[Problem]:
    """Also if `batch` has since been turned off, as those answers are paid for."""
    settings = asking.sender.settings
    store, model = Store(settings.home), settings.models[name]
    if not (storage.open_batches(store, name) or storage.must_search(store, name, model)):
        return []
    from cloudir.models.batches import Batches  # the SDK takes a second to import

    return Batches(settings, name, asking.sender.raise_if_stopped).collect(wait)


@step("check prompts")
def warn_of_other_prompts(settings: Settings, release: str) -> None:
    if names := Store(settings.home).values("questions.under_other_prompts", release=release):
        _log.warning("Not shown until evaluated with today's prompts: %s", ", ".join(names))


def _withheld(settings: Settings, plan: questions.Plan, chosen: ItemFilter) -> list[Problem]:
    """A source that the model may not read is a failure only if it was asked for by name."""
    name = plan.name
    problems = []
    for source in plan.withheld:
        message = settings.why_withheld(name, source)
        if source in chosen.sources:
            problems.append(Problem("model", name, message))
        else:
            _log.info("%s", message)
    return problems


def _retirement(store: Store, name: str, day: str) -> list[Problem]:
    message = f"Its vendor retired it on {day}. Its results are kept, and it is no longer asked."
    if store.values("questions.note_retirement", model=name):
        return [Problem("model", name, message, failed=False)]
    _log.info("%s: skipped, as it is retired", name)
    return []


def _log_outcomes(store: Store, name: str, requests: list[Request]) -> None:
    rows = store.rows("answers.outcomes", requests=[request.key for request in requests])
    if any(row["outcome"] != "ok" for row in rows):
        counts = ", ".join(f"{row['answers']:,} {row['outcome']}" for row in rows)
        _log.info("New answers of %s: %s", name, counts)
