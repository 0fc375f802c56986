"""The Python interface. Each function imports what it needs, so `import cloudir` costs nothing."""

from collections.abc import Iterable
from datetime import date, datetime
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cloudir.errors import BadInputError

if TYPE_CHECKING:
    import duckdb
    import polars as pl

    from cloudir.records import Breakdown, Mode, Split, Task
    from cloudir.scoring.scorer import Scorer


def connect(home: str | Path | None = None) -> "duckdb.DuckDBPyConnection":
    """A read-only connection to the newest snapshot in `home`, by default `$CLOUDIR_HOME`.

    It blocks no crawl, and keeps showing that snapshot: connect again to see a later one.
    """
    from cloudir.settings import home_folder
    from cloudir.store import snapshot

    if home is None:
        return snapshot.connect(home_folder())
    folder = Path(home).expanduser().absolute()
    if not folder.is_dir():
        raise BadInputError(f"{folder} is not a folder. Give the folder that holds cloudir.duckdb.")
    return snapshot.connect(folder)


def leaderboard(
    *,
    metric: str | None = None,
    task: "Task | None" = None,
    mode: "Mode | None" = None,
    source: str | Iterable[str] = (),
    model: str | Iterable[str] = (),
    release: str | None = None,
    forecasts: bool = False,
    tier: str | Iterable[str] = (),
    failure_type: str | None = None,
    since: date | str | None = None,
    until: date | str | None = None,
    split: "Split | None" = None,
    sample: int | None = None,
    limit: int | None = None,
    open_weights: bool = False,
    after_cutoff: bool = False,
    balanced: bool = False,
    by: "Breakdown | None" = None,
    home: str | Path | None = None,
) -> "pl.DataFrame":
    """The rows of `cloudir leaderboard --format json`, whose options are the keywords.

    Without `metric` there is a row for each model and metric. A day is a date or "2026-03-01".
    """
    from cloudir.analysis.query import Query
    from cloudir.analysis.results import Entrants
    from cloudir.evaluation.item_filter import ItemFilter, chosen_release
    from cloudir.store.session import Session

    chosen = ItemFilter(
        release=chosen_release(release, forecasts),
        sources=tuple(_texts(source or (), "source")),
        task=task,
        mode=mode,
        split=split,
        tiers=tuple(_texts(tier or (), "tier")),
        failure_type=failure_type,
        since=_day(since, "since"),
        until=_day(until, "until"),
        sample=sample,
        limit=limit,
    )
    entrants = Entrants(tuple(_texts(model or (), "model")), open_weights, after_cutoff)
    query = Query(chosen, entrants, metric, by, balanced)
    with connect(home) as connection:
        session = Session(connection)
        return query.frame(query.or_release(session).load(session))


def _day(given: date | str | None, what: str) -> date | None:
    try:
        return None if given is None else datetime.fromisoformat(str(given)).date()
    except ValueError:
        raise BadInputError(f'{what}={given!r} is not a date. Write it as "2026-03-01".') from None


def load_items(
    *,
    task: "Task | None" = None,
    source: str | None = None,
    split: "Split | None" = None,
    release: str | None = None,
    home: str | Path | None = None,
) -> "pl.DataFrame":
    """The items, newest first, with the columns of the view `items`.

    They are the current ones or, with `url` and `findings` too, a release's. A private source's
    come only if `source` names it.
    """
    from cloudir.evaluation.item_filter import ItemFilter
    from cloudir.records import ALL, LIVE
    from cloudir.store.session import Session

    chosen = ItemFilter(release or LIVE, (source or ALL,), task, split=split)
    with connect(home) as connection:
        session = Session(connection)
        chosen.check(session)
        chosen.choose(session)
        items = session.frame("api.items")
        if not release:
            return items
        extras = session.frame("api.release_extras", release=release)
        return items.join(extras, on="item_id", how="left", maintain_order="left")


def score(
    candidates: str | Iterable[str | None],
    references: str | Iterable[str],
    metrics: str | Iterable[str] | None = None,
    *,
    inputs: str | Iterable[str] | None = None,
    task: str | Iterable[str] | None = None,
    judge: str | None = None,
    home: str | Path | None = None,
) -> "pl.DataFrame":
    """A row for each candidate and its reference, and a column for each metric, from 0 to 100.

    The metrics are the paper's four unless named. One that reads what was asked needs `inputs`, the
    text that each candidate answers, and `task`: "root_cause" or "mitigation", once or for each.
    The metrics have their default settings, and no store is needed. A missing candidate scores 0.

    The metric "judge" asks the model `judge`, or the one in the settings of `home`, within their
    budget. Naming a judge adds that metric. Its replies are stored there, and paid for once.
    """
    import polars as pl

    from cloudir.records import TASKS
    from cloudir.scoring.metrics import DECLARED, PAPER_METRICS, metric
    from cloudir.scoring.scorer import JUDGE, Pair
    from cloudir.settings import check_names
    from cloudir.settings.evaluation import ScoringSettings

    names = list(PAPER_METRICS) if metrics is None else _texts(metrics, "metrics")
    check_names("metric", names, DECLARED)
    scorers = [
        _judge(judge, home) if name == JUDGE else metric(name, ScoringSettings())
        for name in dict.fromkeys(names + [JUDGE] * bool(judge))
    ]
    answers = _texts(candidates, "candidates", may_be_missing=True)
    fields: list[list[Any]] = [answers, _one_each(references, "reference", len(answers))]
    if reader := next((scorer for scorer in scorers if scorer.reads_input), None):
        if inputs is None or task is None:
            raise BadInputError(
                f"{reader.name} also reads what was asked. Pass inputs=, with the text that each "
                'candidate answers, and task="root_cause" or task="mitigation".'
            )
        tasks = _one_each(
            [task] * len(answers) if isinstance(task, str) else task, "task", len(answers)
        )
        check_names("task", tasks, TASKS)
        fields += [_one_each(inputs, "input", len(answers)), tasks]
    pairs = list(map(Pair, *fields))
    scores = {scorer.name: scorer.score(pairs) if pairs else [] for scorer in scorers}
    columns = {name: [each and each.score for each in column] for name, column in scores.items()}
    return pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.Float64))


def _judge(name: str | None, home: str | Path | None) -> "Scorer":
    from cloudir.scoring.judge import chosen_judge, lone_scorer
    from cloudir.settings import load_settings

    settings = load_settings(Path(home).expanduser().absolute() if home else None)
    return lone_scorer(settings, chosen_judge(settings, name, 'Pass judge="MODEL"'))


def _one_each(given: str | Iterable[str], what: str, candidates: int) -> list[str]:
    texts = _texts(given, f"{what}s")
    if len(texts) != candidates:
        raise BadInputError(
            f"There are {candidates:,} candidates and {len(texts):,} {what}s. "
            f"Give one {what} for each candidate, in the same order."
        )
    return texts


def _texts(given: str | Iterable[object], what: str, may_be_missing: bool = False) -> list[str]:
    texts = []
    for place, text in enumerate([given] if isinstance(given, str) else given):
        if isinstance(text, str):
            texts.append(text)
        elif may_be_missing and (text is None or (isinstance(text, float) and isnan(text))):
            texts.append("")
        else:
            raise BadInputError(
                f"{what}[{place}] is {type(text).__name__}, not text. Give a flat list of strings."
            )
    return texts
