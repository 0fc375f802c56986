"""Turn the chosen items into a model's requests, and record which request asks which item."""

from collections.abc import Sequence
from dataclasses import dataclass

from cloudir.evaluation import baselines
from cloudir.evaluation.examples import Example, Examples
from cloudir.evaluation.prompt_config import PromptConfig, prompt_config_of
from cloudir.evaluation.prompts import conversation
from cloudir.evaluation.selection import Selection, read_benchmark
from cloudir.models import storage
from cloudir.models.request import Message, Request, configuration
from cloudir.records import LIVE, Item, content_hash
from cloudir.settings import Settings
from cloudir.settings.models import ModelSettings
from cloudir.store.live import Store


@dataclass(frozen=True)
class Plan:
    """`withheld` names the private sources that the model may not read."""

    release: str
    setup: str
    prompts: str | None
    questions: list[tuple[Item, Request]]
    withheld: list[str]

    @property
    def requests(self) -> list[Request]:
        return [request for _, request in self.questions]


def plan(settings: Settings, name: str, selection: Selection) -> Plan:
    store, model, release = Store(settings.home), settings.models[name], selection.release
    with store.transaction() as session:
        benchmark, config = (
            read_benchmark(session, release),
            prompt_config_of(settings, session, release),
        )
    chosen = selection.questions(benchmark, model, config.leave_one_out)
    withheld = {i.source for i, _ in chosen if not settings.may_read(name, i.source, i.private)}
    chosen = [(item, mode) for item, mode in chosen if item.source not in withheld]

    is_baseline = model.backend == "baseline"
    retrieves = is_baseline and model.model == "nearest-incident"
    taught = [item for item, mode in chosen if mode == "icl" or retrieves]
    if release == LIVE:
        rules = settings.evaluation
        examples = Examples(store, rules, benchmark).of(taught)
        method = [rules.encoder, rules.only_older_examples, sorted(rules.leave_one_out)]
    else:
        examples, method = {item.item_id: config.examples_of(item.item_id) for item in taught}, []

    questions = []
    for item, mode in chosen:
        shown = examples[item.item_id] if mode == "icl" or retrieves else ()
        if shown or mode != "icl":  # with no example it would be zero-shot under another name
            questions.append((item, request_for(model, config, item, mode, shown)))
    prompts = None if is_baseline else content_hash(config.prompts, vars(config.sampling))
    setup = content_hash(configuration(model), prompts, method)
    return Plan(release, setup, prompts, questions, sorted(withheld))


def pending(store: Store, name: str, model: ModelSettings, plan: Plan) -> list[Request]:
    """Put the plan in force, and return its requests that have no answer, newest item first."""
    key = {"release": plan.release, "model": name, "setup": plan.setup}
    ties = [
        {"mode": r.purpose, "item_id": item.item_id, "version": item.version, "request": r.key}
        for item, r in plan.questions
    ]
    known = model.model_dump(include={"open_weights", "cutoff", "context_length"})
    with store.transaction() as session:
        tied = {tuple(row.values()) for row in session.rows("questions.tied", **key)}
        session.replace("questions", [key | t for t in ties if tuple(t.values()) not in tied])
        session.replace("setups", [key | {"prompts": plan.prompts}])
        if plan.prompts:
            session.replace("prompts", [{"release": plan.release, "prompts": plan.prompts}])
        session.execute(
            "questions.forget_overflows", model=name, context_length=model.context_length
        )
        session.replace("models", [known | {"model": name, "is_baseline": not plan.prompts}])
        return storage.unanswered(session, plan.requests)


def request_for(
    model: ModelSettings,
    config: PromptConfig,
    item: Item,
    mode: str,
    examples: Sequence[Example] = (),
) -> Request:
    if model.backend == "baseline":
        answers = _baseline_answers(model.model, config, item, examples)
        messages = [Message("assistant", answer) for answer in answers]
    else:
        messages = conversation(config.prompts, item, examples)
    return Request.to(model, mode, messages, config.sampling, item.private)


def _baseline_answers(
    name: str, config: PromptConfig, item: Item, examples: Sequence[Example]
) -> Sequence[str]:
    if name == "constant":
        return config.constant[item.task]
    if name == "copy-input":
        return config.copies.get(item.item_id) or baselines.copies(item.input)
    return [example.reference for example in examples] or [""]
