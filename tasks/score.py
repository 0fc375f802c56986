"""Score answers, by a metric or a judge."""

import logging
from collections import Counter
from collections.abc import Sequence
from functools import partial

from cloudir.errors import Problem
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.models.json_model import JsonModel
from cloudir.progress import Progress
from cloudir.scoring import judge, pairs
from cloudir.scoring.pinning import frozen_in, pinned_metric
from cloudir.scoring.scorer import Scorer
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.tasks.step import step
from cloudir.tasks.workers import run_work, sender_for_run

_log = logging.getLogger(__name__)


@step("score {metric}")
def score(
    settings: Settings,
    metric: str,
    release: str,
    only: pairs.Answers | None = None,
    is_quiet: bool = False,
) -> None:
    with Store(settings.home).transaction() as session:
        frozen = frozen_in(session, release)
    if scorer := pinned_metric(metric, settings.scoring, frozen):
        _score_pending(settings, scorer, only or pairs.Answers(ItemFilter(release)), is_quiet)


@step("judge with {name}")
def judge_answers(settings: Settings, name: str, answers: pairs.Answers) -> list[Problem]:
    model = JsonModel(sender_for_run(settings), name, "judge")
    verdicts = _score_pending(settings, judge.scorer(model), answers)
    counts = ", ".join(f"{n:,} {verdict or 'unjudged'}" for verdict, n in verdicts.most_common())
    _log.info("New verdicts by %s: %s.", name, counts or "none")
    return model.problems


def _score_pending(
    settings: Settings, scorer: Scorer, answers: pairs.Answers, is_quiet: bool = False
) -> Counter[str | None]:
    """Counts the new scores by verdict. A scorer that fails before its first changes nothing."""
    store, saved, taken = Store(settings.home), Counter[str | None](), 0

    def save(progress: Progress, rows: Sequence[pairs.ScoreRow]) -> None:
        pairs.save(store, scorer, answers.chosen.release, rows)
        saved.update(row["verdict"] for row in rows)
        progress.advance(len(rows))

    while batch := pairs.pending(store, scorer, answers):
        run_work(
            settings,
            partial(pairs.score_batch, scorer, batch),
            partial(
                save, Progress(f"Scoring by {scorer.name}", 0 if is_quiet else len(batch.pairs))
            ),
            name=scorer.name,
            needs_gpu=scorer.needs_gpu,
            stays_here=batch.is_private or scorer.is_judge,
        )
        taken += len(batch.pairs)
        if batch.is_last or saved.total() < taken:  # what got no score waits for a later run
            return saved
    if not saved:  # its scores were all stored before, perhaps when other settings were in force
        pairs.save(store, scorer, answers.chosen.release, [])
    return saved
