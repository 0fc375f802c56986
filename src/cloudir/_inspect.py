"""The benchmark as inspect_ai tasks: `inspect eval cloudir/root_cause --model ...`."""

import asyncio
from collections.abc import Sequence
from math import nan
from pathlib import Path
from threading import Lock
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import GenerateConfig
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import TaskState, generate

from cloudir import records
from cloudir.errors import BadInputError
from cloudir.evaluation.prompt_config import PromptConfig, live_config, prompt_config_of
from cloudir.evaluation.prompts import conversation
from cloudir.evaluation.selection import read_benchmark
from cloudir.models.thinking import answer_from_elsewhere
from cloudir.scoring.judge import chosen_judge, lone_scorer
from cloudir.scoring.metrics import METRICS
from cloudir.scoring.pinning import Frozen, frozen_in, pinned_metric
from cloudir.scoring.scorer import JUDGE, Pair
from cloudir.settings import check_names, load_settings
from cloudir.settings.evaluation import ScoringSettings
from cloudir.store.snapshot import reading

_scoring = Lock()


@task
def root_cause(
    release: str | None = None,
    folder: str | None = None,
    source: str | None = None,
    split: str | None = None,
    metrics: str | Sequence[str] = (),
    judge: str | None = None,
) -> Task:
    """Name the root cause of a cloud incident, from its symptoms."""
    return _task("root_cause", release, folder, source, split, metrics, judge)


@task
def mitigation(
    release: str | None = None,
    folder: str | None = None,
    source: str | None = None,
    split: str | None = None,
    metrics: str | Sequence[str] = (),
    judge: str | None = None,
) -> Task:
    """Name what ended a cloud incident."""
    return _task("mitigation", release, folder, source, split, metrics, judge)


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
        values = await asyncio.to_thread(scores, text, target.text, state.metadata)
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
) -> Task:
    if release and folder:
        raise BadInputError("Give a release of this home or an exported folder, not both.")
    # inspect reads an argument such as 2026 as a number.
    items, config, frozen = (
        _exported(Path(str(folder))) if folder else _stored(str(release or records.LIVE))
    )
    known = [each for each in METRICS if frozen is None or each in frozen["signatures"]]
    metrics = [metrics] if isinstance(metrics, str) else list(metrics or known)
    check_names("metric", metrics, [*known, JUDGE])
    if judge or JUDGE in metrics:
        judge = chosen_judge(load_settings(), str(judge or ""), "Pass -T judge=MODEL")
        metrics = [each for each in metrics if each != JUDGE]
    check_names("source", [source] if source else [], {item.source for item in items})
    check_names("split", [split] if split else [], ("pool", "test"))
    samples = [
        Sample(
            id=item.item_id,
            input=conversation(config.prompts, item)[0].content,
            target=item.reference,
            metadata={key: getattr(item, key) for key in ("source", "split", "task", "input")},
        )
        for item in items
        if item.task == name and source in (None, item.source) and split in (None, item.split)
    ]
    if not samples:
        raise BadInputError(f"There is no such public {name} item. Run cloudir crawl first.")
    sampling = config.sampling
    return Task(
        dataset=samples,
        solver=generate(),
        scorer=similarity(metrics, sampling.max_tokens, frozen, judge),
        config=GenerateConfig(temperature=sampling.temperature, max_tokens=sampling.max_tokens),
    )


def _stored(release: str) -> tuple[list[records.Item], PromptConfig, Frozen | None]:
    settings = load_settings()
    with reading(settings.home) as session:
        check_names("release", [release] if release else [], session.values("questions.releases"))
        items = [item for item in read_benchmark(session, release).items if not item.private]
        return items, prompt_config_of(settings, session, release), frozen_in(session, release)


def _exported(folder: Path) -> tuple[list[records.Item], PromptConfig, Frozen | None]:
    from cloudir.publishing.release_folder import read_export  # inspect loads this module always

    exported, release = read_export(folder.expanduser())
    items = [item.as_item() for item in exported]
    if not release:
        return items, live_config(load_settings()), None
    return items, PromptConfig.model_validate(release.asking), release.scoring
