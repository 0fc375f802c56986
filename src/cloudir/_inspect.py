"""The benchmark as inspect_ai tasks: `inspect eval cloudir/root_cause --model ...`."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import nan
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple
from uuid import uuid4

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import GenerateConfig
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, generate, solver
from inspect_ai.tool import Tool, tool
from inspect_ai.util import store

from cloudir import records
from cloudir.errors import BadInputError
from cloudir.evaluation.investigation import Investigation
from cloudir.evaluation.past_cases import PastCases
from cloudir.evaluation.prompt_config import (
    PromptConfig,
    live_config,
    prompt_config_of,
)
from cloudir.evaluation.prompts import conversation
from cloudir.evaluation.selection import (
    Benchmark,
    read_benchmark,
    read_findings,
)
from cloudir.models.request import Turn
from cloudir.models.thinking import answer_from_elsewhere
from cloudir.scoring.judge import chosen_judge, lone_scorer
from cloudir.scoring.metrics import METRICS
from cloudir.scoring.pinning import Frozen, frozen_in, pinned_metric
from cloudir.scoring.scorer import JUDGE, Pair
from cloudir.settings import check_names, load_settings
from cloudir.settings.evaluation import ScoringSettings
from cloudir.store.snapshot import reading

_scoring = Lock()
_WITH_TOOLS = "\n\nBefore you answer, you may use the tools look and search. Steps allowed: {}."
# So that a model which goes on calling tools is stopped. An agent has a few messages of its own.
_MESSAGES_A_STEP, _OTHER_MESSAGES = 4, 20
_FEWEST_FINDINGS = 3  # as in the view internal.evidence
_KEY, _TOLD = "cloudir:investigation", "cloudir:told"
# A sample's store holds only JSON, so it names the sample's entry here.
_investigations: dict[str, tuple[Investigation, list[Turn]]] = {}


class _Data(NamedTuple):
    benchmark: Benchmark
    findings: Mapping[tuple[str, str], tuple[records.Finding, ...]]
    config: PromptConfig
    frozen: Frozen | None


@task
def root_cause(
    release: str | None = None,
    folder: str | None = None,
    source: str | None = None,
    split: str | None = None,
    metrics: str | Sequence[str] = (),
    judge: str | None = None,
    mode: str = "zero-shot",
) -> Task:
    """Name the root cause of a cloud incident, from its symptoms."""
    return _task("root_cause", release, folder, source, split, metrics, judge, mode)


@task
def mitigation(
    release: str | None = None,
    folder: str | None = None,
    source: str | None = None,
    split: str | None = None,
    metrics: str | Sequence[str] = (),
    judge: str | None = None,
    mode: str = "zero-shot",
) -> Task:
    """Name what ended a cloud incident."""
    return _task("mitigation", release, folder, source, split, metrics, judge, mode)


@tool
def look() -> Tool:
    async def execute(topic: str) -> str:
        """See the next thing that the engineers saw under one topic. It takes a step.

        Args:
            topic: One of changes, alerts, metrics, logs, dependencies and attempts.
        """
        return _take("look", topic)

    return execute


@tool
def search() -> Tool:
    async def execute(words: str) -> str:
        """Find the earlier incidents that best fit some words. It takes a step.

        Args:
            words: What to search for.
        """
        return _take("search", words)

    return execute


def _take(step: str, argument: str) -> str:
    if not (key := store().get(_KEY)):
        raise BadInputError(f"The tool {step} is for the mode agent. Pass -T mode=agent.")
    investigation, turns = _investigations[key]
    result = investigation.take(turns, step, argument)
    store().set(_TOLD, investigation.transcript(turns).briefing.text)
    return result


@solver
def investigating(key: str) -> Solver:
    """A task's setup, so that it runs before whichever solver or agent is tested."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        investigation, _ = _investigations[f"{key}/{state.sample_id}"]
        _investigations[state.uuid] = investigation, []
        state.store.set(_KEY, state.uuid)
        state.tools = [*state.tools, look(), search()]
        return state

    return solve


@scorer(metrics={"*": [mean(), stderr()]})
def similarity(
    metrics: Sequence[str], max_tokens: int, frozen: Frozen | None = None, judge: str | None = None
) -> Scorer:
    """Each metric from 0 to 100: as a release froze it or, with none, with its default settings."""
    scorers = [*filter(None, (pinned_metric(name, ScoringSettings(), frozen) for name in metrics))]
    if judge:
        scorers.append(lone_scorer(load_settings(), judge))

    def scores(text: str, reference: str, asked: dict[str, Any]) -> dict[str, float]:
        pair = Pair(text, reference, asked["input"], asked["task"])
        with _scoring:
            given = {each.name: got and got.score for each in scorers for got in each.score([pair])}
        # inspect would count None as 0, and leaves NaN out of the mean.
        return {name: nan if score is None else score for name, score in given.items()}

    async def score_sample(state: TaskState, target: Target) -> Score:
        text = answer_from_elsewhere(state.output.completion, max_tokens).text
        asked = state.metadata | {"input": state.store.get(_TOLD) or state.metadata["input"]}
        values = await asyncio.to_thread(scores, text, target.text, asked)
        return Score(value=values, answer=text)

    return score_sample


def _task(
    name: records.Task,
    release: str | None,
    folder: str | None,
    source: str | None,
    split: str | None,
    metrics: str | Sequence[str],
    judge: str | None,
    mode: str,
) -> Task:
    if release and folder:
        raise BadInputError("Give a release of this home or an exported folder, not both.")
    # inspect reads an argument such as 2026 as a number.
    data = _exported(Path(str(folder))) if folder else _stored(str(release or records.LIVE))
    items, config, frozen = data.benchmark.items, data.config, data.frozen
    check_names("mode", [mode], ("zero-shot", *records.EVIDENCE_MODES))
    known = [each for each in METRICS if frozen is None or each in frozen["signatures"]]
    metrics = [metrics] if isinstance(metrics, str) else list(metrics or known)
    check_names("metric", metrics, [*known, JUDGE])
    if judge or JUDGE in metrics:
        judge = chosen_judge(load_settings(), str(judge or ""), "Pass -T judge=MODEL")
        metrics = [each for each in metrics if each != JUDGE]
    check_names("source", [source] if source else [], {item.source for item in items})
    check_names("split", [split] if split else [], ("pool", "test"))
    past, key, samples = PastCases(data.benchmark, config.ended), uuid4().hex, []
    for item in items:
        if (
            item.task != name
            or source not in (None, item.source)
            or split not in (None, item.split)
        ):
            continue
        findings = data.findings.get((item.source, item.incident_id), ())
        if mode != "zero-shot" and not findings:
            continue
        told = config.investigation.with_evidence(item, findings) if mode == "evidence" else item
        prompt = conversation(config.prompts, told)[0].content
        if mode == "agent":
            investigation = Investigation(
                told, config.investigation, findings, past.shelf_for(item)
            )
            _investigations[f"{key}/{item.item_id}"] = investigation, []
            prompt += _WITH_TOOLS.format(config.investigation.steps)
        metadata = {field: getattr(told, field) for field in ("source", "split", "task", "input")}
        samples.append(Sample(prompt, target=item.reference, id=item.item_id, metadata=metadata))
    if not samples:
        raise BadInputError(f"There is no such public {name} item. Run cloudir crawl first.")
    sampling, is_agent = config.sampling, mode == "agent"
    most_messages = _MESSAGES_A_STEP * config.investigation.steps + _OTHER_MESSAGES
    return Task(
        dataset=samples,
        setup=investigating(key) if is_agent else None,
        solver=generate(),
        message_limit=most_messages if is_agent else None,
        scorer=similarity(metrics, sampling.max_tokens, frozen, judge),
        config=GenerateConfig(temperature=sampling.temperature, max_tokens=sampling.max_tokens),
    )


def _stored(release: str) -> _Data:
    settings = load_settings()
    with reading(settings.home) as session:
        check_names("release", [release] if release else [], session.values("questions.releases"))
        benchmark = read_benchmark(session, release)
        public = replace(benchmark, items=[item for item in benchmark.items if not item.private])
        config = prompt_config_of(settings, session, release)
        return _Data(public, read_findings(session, release), config, frozen_in(session, release))


def _exported(folder: Path) -> _Data:
    from cloudir.publishing.release_folder import read_export  # inspect loads this module always

    exported, release = read_export(folder.expanduser())
    provisional = frozenset(item.item_id for item in exported if item.provisional)
    benchmark = Benchmark([item.as_item() for item in exported], provisional)
    enough = (item for item in exported if len(item.findings) >= _FEWEST_FINDINGS)
    findings = {(item.source, item.incident_id): item.findings for item in enough}
    if not release:
        return _Data(benchmark, findings, live_config(load_settings()), None)
    return _Data(benchmark, findings, PromptConfig.model_validate(release.asking), release.scoring)
