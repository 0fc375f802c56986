"""Ask the models and judge their answers, buying no answer whose verdict the budget lacks."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from cloudir.errors import Problem
from cloudir.flows.asking import ask_models, side_by_side
from cloudir.flows.outcome import problems_of, turn_at
from cloudir.models.prices import assumption, is_paid
from cloudir.scoring import judge_costs
from cloudir.scoring.pairs import Answers
from cloudir.tasks.predict import Asking
from cloudir.tasks.score import judge_answers

_Meanwhile = Callable[[Sequence[str]], None]


def ask_and_judge(
    asking: Asking, names: Sequence[str] | None, judge: str, meanwhile: _Meanwhile
) -> list[Problem]:
    settings = asking.sender.settings
    with turn_at(settings.home, "judge"):
        if is_paid(settings.models[judge]):
            asking.covered = ()  # what is free comes first, so that its verdicts can be counted
        problems = ask_models(asking, names, meanwhile)
        plans = list(asking.plans.values())
        answers = judge_costs.answers_of_run(asking.planner.chosen, plans, names)
        if asking.covered is None:
            return problems + _judge(asking, judge, answers, len(answers.item_ids))
        return _in_rounds(asking, judge, answers, meanwhile, problems)


def _in_rounds(
    asking: Asking, judge: str, answers: Answers, meanwhile: _Meanwhile, problems: list[Problem]
) -> list[Problem]:
    """Each round answers and judges as many items as the budget covers at their greatest cost.

    They mostly cost far less, which leaves enough for another round.
    """
    settings, done = asking.sender.settings, 0
    plans = [plan for plan in asking.plans.values() if is_paid(plan.model)]
    while True:
        if not (unpaid := judge_costs.unpaid_items(settings, plans)):
            return problems + _judge(asking, judge, answers, len(answers.item_ids))
        costs = judge_costs.greatest_costs(settings, judge, answers, plans)
        reach = asking.sender.budget.reach(costs)
        # A later run judges a batch's answers, so one round opens all that one budget can judge.
        if reach <= done or (done and not asking.wait and any(plan.in_batches for plan in plans)):
            return [*problems, _spent(asking, judge, len(unpaid))]
        # A judge that cannot be reached is found before any answer is bought.
        if not done and any(map(_stops, found := _judge(asking, judge, answers, 1))):
            return problems + found
        asking.covered, done = {*answers.item_ids[:reach]}, reach
        asked = side_by_side(asking, [plan.name for plan in plans], meanwhile)
        new = [each for each in asked if each not in problems]
        stopped = {each.subject for each in new if _stops(each)}
        problems, plans = problems + new, [plan for plan in plans if plan.name not in stopped]
        found = _judge(asking, judge, answers, reach)
        if any(map(_stops, found)) or reach == len(costs):
            return problems + found


def _judge(asking: Asking, judge: str, answers: Answers, items: int) -> list[Problem]:
    """The answers to the first so many items."""
    if not items:
        return []
    first = replace(answers, item_ids=answers.item_ids[:items])
    return problems_of("model", judge, judge_answers, asking.sender.settings, judge, first)


def _stops(problem: Problem) -> bool:
    return problem.failed or problem.kind == "budget"


def _spent(asking: Asking, judge: str, items: int) -> Problem:
    settings = asking.sender.settings
    message = (
        f"This run's budget of ${settings.evaluation.budget:g} does not cover the next item's "
        f"answers with their verdicts. Items that wait for the next run: {items:,}. To spend more "
        f"at once, raise budget under [evaluation]. {assumption(judge, settings.models[judge])}"
    )
    return Problem("budget", judge, message.strip(), failed=False)
