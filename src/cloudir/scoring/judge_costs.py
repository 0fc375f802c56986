"""What it can cost to answer each item of a run, and to judge the answers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from cloudir.evaluation import questions
from cloudir.evaluation.cost_estimate import CostEstimate, estimate
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.evaluation.questions import Plan, Planner, Question
from cloudir.evaluation.selection import missing_baselines
from cloudir.models import prices, storage
from cloudir.models.request import BYTES_PER_TOKEN, Request
from cloudir.scoring import judge, pairs
from cloudir.scoring.scorer import Pair
from cloudir.settings import Settings
from cloudir.store.live import Store

_MOST_CHARACTERS_A_TOKEN = 6


def answers_of_run(
    chosen: ItemFilter, plans: Sequence[Plan], names: Sequence[str] | None
) -> pairs.Answers:
    """A run that names no model also judges those that it cannot ask, such as imported ones."""
    models = [plan.name for plan in plans] if names else []
    return pairs.Answers(chosen, models, questions.item_order(plans))


def unpaid_items(settings: Settings, plans: Iterable[Plan]) -> set[str]:
    """The items to which a paid model has yet to give an answer."""
    store, paid = Store(settings.home), [plan for plan in plans if prices.is_paid(plan.model)]
    return {each.item.item_id for plan in paid for each in questions.unanswered(store, plan)}


def greatest_costs(
    settings: Settings, name: str, answers: pairs.Answers, plans: Sequence[Plan]
) -> list[float]:
    """For each of `answers.item_ids`, the most that its missing answers and verdicts can cost."""
    store, costs = Store(settings.home), defaultdict[str, float](float)
    for plan in plans:
        # Of items that share a request, the first pays.
        firsts: dict[str, Question] = {}
        for each in questions.unanswered(store, plan):
            firsts.setdefault(each.request.key, each)
        model = storage.room_of(settings, plan.name).model
        most = prices.greatest_costs(model, [q.request for q in firsts.values()], plan.in_batches)
        for key, each in firsts.items():
            # One that the whole budget cannot cover is never sent, and must not stop the others.
            if most[key] <= settings.evaluation.budget:
                costs[each.item.item_id] += most[key]
    model = storage.room_of(settings, name).model
    for item_id, request in _verdicts(settings, name, answers, plans):
        costs[item_id] += prices.greatest_cost(model, request)
    return [costs[item_id] for item_id in answers.item_ids]


def estimate_judging(
    settings: Settings, name: str, chosen: ItemFilter, names: Sequence[str] | None
) -> CostEstimate:
    planner = Planner(settings, chosen)
    limits = dict.fromkeys(settings.chosen_models(names)) | missing_baselines(
        settings, names, chosen.mode
    )
    plans = [planner.plan(model, limit) for model, limit in limits.items()]
    verdicts = _verdicts(settings, name, answers_of_run(chosen, plans, names), plans)
    return estimate(settings, name, [each for _, each in verdicts], in_batches=False)


def _verdicts(
    settings: Settings, name: str, answers: pairs.Answers, plans: Sequence[Plan]
) -> Iterator[tuple[str, Request]]:
    """Each item id and request to the judge. An answer that is to come is as long as can be."""
    model, store = settings.models[name], Store(settings.home)
    stored = pairs.unscored(
        store, answers, judge.signature(model), ranks=1, reads_input=True, most=None
    )
    for item_id, _, pair in stored:
        if pair.is_answer and settings.may_read(name, pair.source, pair.is_private):
            yield item_id, judge.request_for(model, pair)
    for plan in plans:
        for each in questions.unanswered(store, plan):
            if settings.may_read(name, (item := each.item).source, item.private):
                longest = "x" * each.request.sampling.max_tokens * _MOST_CHARACTERS_A_TOKEN
                pair = Pair(longest, item.reference, _most_told(each), item.task)
                yield item.item_id, judge.request_for(model, pair)


def _most_told(question: Question) -> str:
    """An agent that is told the most has a judge read about as much as its own last prompt."""
    if question.briefing:
        return question.briefing.text
    request = question.request
    if request.dialogue:
        return "x" * max([request.prompt_tokens, *request.later_prompts]) * BYTES_PER_TOKEN
    return question.item.input
