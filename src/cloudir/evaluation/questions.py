"""Turn the chosen items into a model's requests, and record which request asks which input."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cloudir.evaluation import baselines
from cloudir.evaluation.examples import Example, Examples
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.evaluation.prompt_config import PromptConfig, prompt_config_of
from cloudir.evaluation.prompts import conversation
from cloudir.evaluation.selection import first_of_each_board, read_benchmark
from cloudir.models import storage
from cloudir.models.request import Message, Request, configuration
from cloudir.records import FORECASTS, LIVE, Item, Mode, content_hash, text_hash
from cloudir.settings import Settings
from cloudir.settings.models import ModelSettings
from cloudir.store.live import Store
from cloudir.store.session import Session


@dataclass(frozen=True)
class Question:
    """An item as it is put to one model in one mode, and the request that opens it."""

    item: Item
    mode: Mode
    request: Request


@dataclass(frozen=True)
class Plan:
    """What one model is to be asked. `withheld` names the private sources that it may not read.

    `kindred` is the setup that allows examples of any age, whose zero-shot questions are the same.
    """

    name: str
    model: ModelSettings
    release: str
    setup: str
    prompts: str | None
    questions: list[Question]
    withheld: list[str]
    kindred: str | None = None
    only_older: bool = False  # whether its examples began before their items

    @property
    def can_wait(self) -> bool:
        """A forecast cannot wait for a batch, whose answers could come after the vendor's."""
        return self.release != FORECASTS

    @property
    def in_batches(self) -> bool:
        return self.model.batch and self.can_wait

    @property
    def key(self) -> dict[str, str]:
        return {"release": self.release, "model": self.name, "setup": self.setup}


class Planner:
    """Plans the chosen items for any model. Only `record` writes to the store."""

    def __init__(self, settings: Settings, chosen: ItemFilter) -> None:
        self.settings, self.chosen, self._store = settings, chosen, Store(settings.home)
        with self._store.transaction() as session:
            self._benchmark = read_benchmark(session, chosen.release)
            self.config = prompt_config_of(settings, session, chosen.release)
            by_id = {item.item_id: item for item in self._benchmark.items}
            self._items = [by_id[i] for i in chosen.choose(session, self.config.leave_one_out)]
        self._examples = Examples(self._store, settings.evaluation, self._benchmark)

    def plan(self, name: str, limit: int | None = None) -> Plan:
        """A `limit` holds beside the model's own."""
        settings, config, release = self.settings, self.config, self.chosen.release
        model = settings.models[name]
        with self._store.transaction() as session:
            storage.check_server(session, settings, name)
        chosen = self._to_ask(name, min(filter(None, (limit, model.limit)), default=None))
        sources = {(item.source, item.private) for item, _ in chosen}
        withheld = sorted({s for s, private in sources if not settings.may_read(name, s, private)})
        chosen = [(item, mode) for item, mode in chosen if item.source not in withheld]

        is_baseline = model.backend == "baseline"
        retrieves = is_baseline and model.model == "nearest-incident"
        with_examples = [item for item, mode in chosen if mode == "icl" or retrieves]
        if release == LIVE:
            rules, examples = settings.evaluation, self._examples.of(with_examples)
            method = [rules.encoder, rules.only_older_examples, sorted(rules.leave_one_out)]
        else:
            examples, method = {i.item_id: config.examples_of(i.item_id) for i in with_examples}, []

        questions = []
        for item, mode in chosen:
            shown = examples[item.item_id] if mode == "icl" or retrieves else ()
            if shown or mode != "icl":  # with no example it would be zero-shot under another name
                questions.append(
                    Question(item, mode, request_for(model, config, item, mode, shown))
                )
        prompts = None if is_baseline else content_hash(config.prompts, vars(config.sampling))
        setup = content_hash(configuration(model), prompts, method)
        kindred, only_older = None, bool(method) and settings.evaluation.only_older_examples
        if method and not retrieves:
            kindred = content_hash(configuration(model), prompts, [method[0], False, method[2]])
        return Plan(name, model, release, setup, prompts, questions, withheld, kindred, only_older)

    def _to_ask(self, name: str, limit: int | None) -> list[tuple[Item, Mode]]:
        model = self.settings.models[name]
        # Baselines are the floor for every mode, and are stored under zero-shot.
        modes = [
            m for m in model.modes if self.chosen.mode in (None, m) or model.backend == "baseline"
        ]
        return [
            (item, mode)
            for item in first_of_each_board(self._items, limit)
            for mode in modes
            if mode != "icl" or item.split == "test" or item.source in self.config.leave_one_out
        ]

    def record(self, plan: Plan) -> None:
        """Store the plan's questions and examples. They show only once their setup is in force."""
        self._examples.save()
        facts = plan.model.model_dump(include={"open_weights", "cutoff", "context_length"})
        with self._store.transaction() as session:
            if plan.model.version:
                now = configuration(plan.model)
                session.execute("questions.forget_borrowed", model=plan.name, configuration=now)
            storage.note_server(session, plan.name, plan.model)
            session.execute("questions.keep_zero_shot", **plan.key, kindred=plan.kindred)
            asked = [(q.mode, q.item.item_id, q.item.input, q.request.key) for q in plan.questions]
            append_questions(session, plan.key, asked)
            length = plan.model.context_length
            session.execute("questions.forget_overflows", model=plan.name, context_length=length)
            identity = {"model": plan.name, "is_baseline": plan.model.backend == "baseline"}
            session.replace("models", [facts | identity])


def append_questions(
    session: Session, key: dict[str, str], asked: Sequence[tuple[str, str, str, str]]
) -> None:
    """Each mode, item id, input and request, unless that request is the newest on that input."""
    newest = {tuple(row.values()) for row in session.rows("questions.newest", **key)}
    rows = [(mode, item_id, text_hash(text), request) for mode, item_id, text, request in asked]
    columns = "mode", "item_id", "input_hash", "request"
    new = [key | dict(zip(columns, row, strict=True)) for row in rows if row not in newest]
    session.append("questions", new)


def item_order(plans: Iterable[Plan]) -> list[str]:
    """A model with a limit has only some of the items, so the longest list gives their order."""
    lists = (dict.fromkeys(each.item.item_id for each in plan.questions) for plan in plans)
    return list({item_id: None for ids in sorted(lists, key=len, reverse=True) for item_id in ids})


def pending(store: Store, plan: Plan) -> list[Request]:
    """The next request of each question that is not yet answered, in the order of the items."""
    return storage.unanswered(store, [each.request for each in plan.questions])


def put_in_force(store: Store, plan: Plan) -> None:
    """Only a setup that has an answer comes into force, so a typo in the settings hides none."""
    with store.transaction() as session:
        if session.values("questions.has_answer", **plan.key)[0]:
            rules = {"prompts": plan.prompts, "only_older": plan.only_older}
            session.replace("setups", [plan.key | rules])
            if plan.prompts:
                session.replace("prompts", [{"release": plan.release} | rules])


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
