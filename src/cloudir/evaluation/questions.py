"""Turn the chosen items into a model's requests, and record which request asks which input."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from cloudir.evaluation import baselines
from cloudir.evaluation.examples import Example, Examples
from cloudir.evaluation.investigation import Investigation, briefing, step_in
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.evaluation.past_cases import PastCases
from cloudir.evaluation.prompt_config import PromptConfig, prompt_config_of
from cloudir.evaluation.prompts import conversation
from cloudir.evaluation.selection import first_of_each_board, read_benchmark, read_findings
from cloudir.models import storage
from cloudir.models.request import (
    Answer,
    Briefing,
    Message,
    Reply,
    Request,
    Sampling,
    Turn,
    configuration,
)
from cloudir.records import (
    EVIDENCE_MODES,
    FORECASTS,
    LIVE,
    Finding,
    Item,
    Mode,
    content_hash,
    text_hash,
)
from cloudir.settings import Settings
from cloudir.settings.models import EVIDENCE_BASELINES, ModelSettings
from cloudir.store.live import Store
from cloudir.store.session import Session


@dataclass(frozen=True)
class Question:
    """An item as it is put to one model in one mode. Its answers are stored under `key`.

    That is the key of its request, unless it is an agent's: then `request` is one turn, `turns`
    are those before it, and `answer` is set once the last turn has come back.
    """

    item: Item
    mode: Mode
    request: Request
    key: str
    briefing: Briefing | None = None
    investigation: Investigation | None = None
    turns: tuple[Turn, ...] = ()
    answer: Answer | None = None

    def after(self, answer: Answer) -> "Question":
        call, step = self.request.key, step_in(answer.text)
        if step and (following := self.request.after(answer)):
            turn = Turn(*step, following.messages[-1].content, call)
            return replace(self, request=following, turns=(*self.turns, turn))
        turn = Turn("answer", answer.text, call=call)
        return replace(self, turns=(*self.turns, turn), answer=answer)


@dataclass(frozen=True)
class Plan:
    """What one model is to be asked. `withheld` names the private sources that it may not read.

    `kindred` is the setup that allows examples of any age, which differs only in the mode icl.
    """

    name: str
    model: ModelSettings
    release: str
    setup: str
    questions: list[Question]
    withheld: list[str]
    kindred: str | None = None
    # What else `internal.setups` says of it.
    facts: Mapping[str, object] = field(default_factory=dict)
    # For a request's key, the keys of the same messages with other numbers of answers.
    siblings: Mapping[str, Sequence[str]] = field(default_factory=dict)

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

    def __init__(
        self, settings: Settings, chosen: ItemFilter, item_ids: Collection[str] | None = None
    ) -> None:
        self.settings, self.chosen, self._store = settings, chosen, Store(settings.home)
        with self._store.transaction() as session:
            self._benchmark = read_benchmark(session, chosen.release)
            self.config = prompt_config_of(settings, session, chosen.release)
            by_id = {item.item_id: item for item in self._benchmark.items}
            self._items = [by_id[i] for i in chosen.choose(session, self.config.leave_one_out)]
        if item_ids is not None:
            self._items = [by_id[each] for each in dict.fromkeys(item_ids) if each in by_id]
        self._examples = Examples(self._store, settings.evaluation, self._benchmark)

    def plan(self, name: str, limit: int | None = None) -> Plan:
        """A `limit` holds beside the model's own."""
        settings, config, release = self.settings, self.config, self.chosen.release
        model = settings.models[name]
        with self._store.transaction() as session:
            storage.check_server(session, settings, name)
            counts = session.values("questions.answer_counts", model=name)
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

        def questions_with(answers: int | None) -> list[Question]:
            rules = config.of_model(model.model_copy(update={"answers": answers}))
            return [
                self._question(model, rules, item, mode, shown)
                for item, mode in chosen
                for shown in [examples[item.item_id] if mode == "icl" or retrieves else ()]
                if shown or mode != "icl"  # with no example it would be zero-shot by another name
            ]

        questions, varied = questions_with(model.answers), config.of_model(model)
        samples = 1 if model.backend == "python" else varied.sampling.samples
        siblings = defaultdict[str, list[str]](list)
        for count in {*counts} - {samples}:
            for question, sibling in zip(questions, questions_with(count), strict=True):
                siblings[question.key] += [sibling.key] * (sibling.key != question.key)
        tasks = [task for task in config.prompts if varied.prompts[task] != config.prompts[task]]
        is_usual = samples == config.sampling.samples
        # A model that follows the protocol has no such part in its setup's hash.
        variant = [[varied.prompts, samples]] * (bool(tasks) or not is_usual)
        prompts = None if is_baseline else content_hash(config.prompts, vars(config.sampling))
        setup = content_hash(configuration(model), prompts, method, *variant)
        kindred = None
        if method and not retrieves:
            any_age = [method[0], False, method[2]]
            kindred = content_hash(configuration(model), prompts, any_age, *variant)
        facts = {
            "prompts": prompts,
            "only_older": bool(method) and settings.evaluation.only_older_examples,
            "own_answers": None if is_usual else samples,
            "own_prompts": tasks,
        }
        return Plan(name, model, release, setup, questions, withheld, kindred, facts, siblings)

    def _to_ask(self, name: str, limit: int | None) -> list[tuple[Item, Mode]]:
        modes = self._modes(self.settings.models[name])
        return [
            (item, mode)
            for item in first_of_each_board(self._items, limit)
            for mode in modes
            if mode != "icl" or item.split == "test" or item.source in self.config.leave_one_out
            if mode not in EVIDENCE_MODES or (item.source, item.incident_id) in self._findings
        ]

    def _modes(self, model: ModelSettings) -> Sequence[Mode]:
        named = self.chosen.mode
        if model.backend != "baseline":
            if named and named in EVIDENCE_MODES:
                return [named]
            return [mode for mode in model.modes if named in (None, mode)]
        if model.model not in EVIDENCE_BASELINES:
            # They are the floor for every mode, and are stored under zero-shot.
            return [mode for mode in model.modes if mode not in EVIDENCE_MODES]
        others = [each for each in self.settings.models.values() if each.backend != "baseline"]
        asked = {named} if named else {mode for each in others for mode in each.modes}
        return [mode for mode in EVIDENCE_MODES if mode in asked]

    def _question(
        self,
        model: ModelSettings,
        config: PromptConfig,
        item: Item,
        mode: Mode,
        examples: Sequence[Example],
    ) -> Question:
        if mode not in EVIDENCE_MODES:
            request = request_for(model, config, item, mode, examples)
            return Question(item, mode, request, request.key)
        rules, findings = config.investigation, self._findings[item.source, item.incident_id]
        if mode == "evidence" or model.backend == "baseline":
            informed = rules.with_evidence(item, findings)
            told = briefing(item.task, informed.input)
            request = request_for(model, config, informed, mode, findings=findings)
            # A baseline's request is only its answers, which other items may share.
            key = content_hash(request.key, told.context)
            return Question(item, mode, replace(request, key=key), key, told)
        shelf = self._past_cases.shelf_for(item)
        investigation = Investigation(replace(item, reference=""), rules, findings, shelf)
        messages = conversation(config.prompts, item)
        if model.backend != "python":
            messages = [Message("user", investigation.opening(messages[0].content))]
        request = Request.to(model, mode, messages, _once(config), item.private)
        key = content_hash(
            request.key, self.chosen.release, item.item_id, vars(rules), [*map(vars, findings)]
        )
        if model.backend == "python":
            return Question(item, mode, replace(request, key=key, subject=investigation), key)
        request = replace(request, dialogue=investigation)
        return Question(item, mode, request, key, investigation=investigation)

    @cached_property
    def _findings(self) -> dict[tuple[str, str], tuple[Finding, ...]]:
        with self._store.transaction() as session:
            return read_findings(session, self.chosen.release)

    @cached_property
    def _past_cases(self) -> PastCases:
        return PastCases(self._benchmark, self.config.ended)

    def record(self, plan: Plan) -> None:
        """Store the plan's questions and examples. They show only once their setup is in force."""
        self._examples.save()
        facts = plan.model.model_dump(include={"open_weights", "cutoff", "context_length"})
        with self._store.transaction() as session:
            if plan.model.version:
                now = configuration(plan.model)
                session.execute("questions.forget_borrowed", model=plan.name, configuration=now)
            session.execute("questions.forget_unused_servers", model=plan.name)
            storage.note_server(session, plan.name, plan.model)
            session.execute("questions.keep_zero_shot", **plan.key, kindred=plan.kindred)
            asked = [(q.mode, q.item.item_id, q.item.input, q.key) for q in plan.questions]
            append_questions(session, plan.key, asked)
            told = [vars(q.briefing) | {"request": q.key} for q in plan.questions if q.briefing]
            session.append("briefings", told)
            length = plan.model.context_length
            session.execute("questions.forget_overflows", model=plan.name, context_length=length)
            session.execute("questions.forget_overflowed_turns")
            _share_answers(session, plan)
            identity = {"model": plan.name, "is_baseline": plan.model.backend == "baseline"}
            session.replace("models", [facts | identity])


def _share_answers(session: Session, plan: Plan) -> None:
    """Answers that were bought under another number of answers are not bought again."""
    pairs = [(key, other) for key, others in plan.siblings.items() for other in others]
    if not pairs:
        return
    wanted = {each.key: each.request.sampling.samples for each in plan.questions}
    requests, others = map(list, zip(*pairs, strict=True))
    complete, begun = [], []
    for row in session.rows("questions.sibling_answers", requests=requests, siblings=others):
        key, answers = row["request"], row["answers"][: wanted[row["request"]]]
        if len(answers) == wanted[key]:
            complete += storage.ranked_rows(Reply(key, "", tuple(Answer(**a) for a in answers)))
        else:
            begun += [a | {"request": key, "sample": n} for n, a in enumerate(answers, start=1)]
    session.append("answers", complete)
    session.append("unranked_answers", begun)
    session.execute("answers.forget_begun", requests=[row["request"] for row in complete])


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


def resumed(store: Store, plan: Plan) -> Plan:
    """The plan with each agent at the first of its turns that has no stored answer."""
    questions = list(plan.questions)
    if not (going := [n for n, each in enumerate(questions) if each.investigation]):
        return plan
    with store.transaction() as session:
        concluded = storage.first_answers(session, [questions[n].key for n in going])
    for number in going:
        if (each := questions[number]).key in concluded:
            request = replace(each.request, key=each.key)
            questions[number] = replace(each, request=request, investigation=None)
    while going := [n for n in going if questions[n].investigation and not questions[n].answer]:
        with store.transaction() as session:
            stored = storage.first_answers(session, [questions[n].request.key for n in going])
        going = [number for number in going if questions[number].request.key in stored]
        for number in going:
            questions[number] = questions[number].after(stored[questions[number].request.key])
    return replace(plan, questions=questions)


def unanswered(store: Store, plan: Plan) -> list[Question]:
    """The questions that are open, each with its next request. A retired model has none."""
    asked = [] if plan.model.is_retired else resumed(store, plan).questions
    left = {each.key: each for each in storage.unanswered(store, [q.request for q in asked])}
    return [
        replace(each, request=replace(each.request, answers=left[each.request.key].answers))
        for each in asked
        if each.request.key in left
    ]


def pending(store: Store, plan: Plan) -> list[Request]:
    """The next request of each question that is not yet answered, in the order of the items.

    An agent's turn has no question of its own, so its source is noted for `sources remove`.
    """
    left = unanswered(store, plan)
    if plan.in_batches:
        turns = {(q.item.source, q.request.key) for q in left if q.investigation}
        store.append("labeller_requests", [{"source": s, "request": key} for s, key in turns])
    return list({each.request.key: each.request for each in left}.values())


def conclude(store: Store, plan: Plan) -> None:
    """Store each agent's turns so far and, if it has given one, its answer."""
    replies = [
        Reply(
            each.key,
            each.mode,
            (each.answer,) if each.answer else (),
            is_complete=bool(each.answer),
            transcript=each.investigation.transcript(each.turns),
        )
        for each in resumed(store, plan).questions
        if each.investigation and each.turns
    ]
    if replies:
        storage.save(store, plan.name, plan.model, replies, run=None)


def put_in_force(store: Store, plan: Plan) -> None:
    """Only a setup that has an answer comes into force, so a typo in the settings hides none."""
    with store.transaction() as session:
        if session.values("questions.has_answer", **plan.key)[0]:
            session.replace("setups", [{**plan.key, **plan.facts}])
            if plan.facts.get("prompts"):
                rules = {name: plan.facts[name] for name in ("prompts", "only_older")}
                session.replace("prompts", [{"release": plan.release} | rules])
            if agents := [each.key for each in plan.questions if each.mode == "agent"]:
                session.execute("questions.limit_steps", release=plan.release, requests=agents)


def request_for(
    model: ModelSettings,
    config: PromptConfig,
    item: Item,
    mode: str,
    examples: Sequence[Example] = (),
    findings: Sequence[Finding] = (),
) -> Request:
    if model.backend == "baseline":
        answers = _baseline_answers(model.model, config, item, examples, findings)
        messages = [Message("assistant", answer) for answer in answers]
    else:
        messages = conversation(config.prompts, item, examples)
    if model.backend != "python":
        return Request.to(model, mode, messages, config.sampling, item.private)
    request = Request.to(model, mode, messages, _once(config), item.private)
    subject = Investigation(replace(item, reference=""), config.investigation)
    return replace(request, subject=subject)


def _once(config: PromptConfig) -> Sampling:
    """An agent, and a function, gives one answer."""
    return replace(config.sampling, samples=1)


def _baseline_answers(
    name: str,
    config: PromptConfig,
    item: Item,
    examples: Sequence[Example],
    findings: Sequence[Finding],
) -> Sequence[str]:
    if name == "copy-findings":
        return baselines.findings_again(findings)
    if name == "last-change":
        return baselines.last_change(item.task, findings)
    if name == "constant":
        return config.constant[item.task]
    if name == "copy-input":
        return config.copies.get(item.item_id) or baselines.copies(item.input)
    return [example.reference for example in examples] or [""]
