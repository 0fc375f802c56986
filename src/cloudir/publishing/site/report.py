"""One HTML file that compares models, made of the site's parts. It may hold private text."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from cloudir.analysis.choice import Contest, fullest_mode, where_models_meet
from cloudir.analysis.query import Query
from cloudir.analysis.results import Mask, Results
from cloudir.atomic import write_atomically
from cloudir.errors import BadInputError
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.publishing.site.boards import Boards
from cloudir.publishing.site.pages import Pages
from cloudir.records import ALL, FORECASTS, MODES, Mode
from cloudir.scoring.metrics import ranking_order
from cloudir.settings import Settings
from cloudir.store.session import Session
from cloudir.store.snapshot import reading


def write(path: Path, settings: Settings, query: Query) -> list[str]:
    """Returns what the user should be told of the file."""
    if path.is_dir():
        raise BadInputError(f"{path} is a folder. Name a file, such as {path / 'report.html'}.")
    if path.exists() and path.suffix.lower() not in (".html", ".htm"):
        raise BadInputError(f"{path} exists, and would be lost. Name a file that ends in .html.")
    rank_by = settings.scoring.rank_by
    with reading(settings.home) as session:
        query = query.or_release(session)
        results = query.load(session, () if query.metric else ranking_order(rank_by), settings)
        metric = query.metric or results.ranking(rank_by)
        contests, notes = _contests(results, query, metric)
        private = sorted(
            {each.source for each in contests}.intersection(results.items.sources(True))
        )
        if private and path.resolve().is_relative_to((settings.home / "site").resolve()):
            raise BadInputError(f"{path} is in the public site, and would hold private text.")
        texts = {row["item_id"]: row for row in session.rows("report.items")}
        parts = [_part(session, each, texts, query.chosen.mode) for each in contests]
        [facts] = session.rows("site.facts")
        releases = {row["release"]: row for row in session.rows("releases.list")}
    vendors = {row["source"]: row["vendor"] for row in texts.values()}
    is_invented = facts["is_invented"] and not private and not results.release
    _, page = Pages(vendors, is_invented, metric).render(
        "report.html",
        "report.html",
        parts=parts,
        private=private,
        is_forecasts=results.release == FORECASTS,
        options=_options(query.chosen),
        cutoff=results.cutoff,
        release=releases.get(results.release),
        notice=None if query.metric else results.ranking_notice(rank_by),
        today=datetime.now(UTC),
    )
    write_atomically(path, page.encode(), is_private=bool(private))
    if private:
        notes.append(f"It holds private text of {', '.join(private)}, so only you can read it.")
    return notes


def _contests(results: Results, query: Query, metric: str) -> tuple[list[Contest], list[str]]:
    """One for each source that was named. Otherwise the public one, or failing that the private."""
    named, contests = query.chosen.sources, {}
    for source in named or (ALL, *results.items.sources(private=True)):
        mode = query.chosen.mode or fullest_mode(results, source, metric)
        contest = Contest(where_models_meet(results, source, mode, metric), source, mode, metric)
        if contest.models:
            contests[source] = contest
    if not contests:
        raise BadInputError(_why_empty(results, query, metric))
    if ALL in contests and not named:
        others = [source for source in contests if source != ALL]
        return [contests[ALL]], [f"For the private source {s}, add --source {s}." for s in others]
    empty = [source for source in named if source not in contests]
    return [*contests.values()], [f"No models can be compared on {source}." for source in empty]


def _why_empty(results: Results, query: Query, metric: str) -> str:
    models = [each for each in results.entries if not each.model.is_baseline]
    if models and metric not in results.metrics:
        return results.why_unscored(metric)
    if any(query.chosen.mode in (None, each.mode) for each in models):
        return (
            "The models have too few scored items in common. Evaluate them on the same items, "
            "or name those to compare with --model."
        )
    return "No model has scores here. Run cloudir evaluate --model NAME, or widen the filters."


def _options(chosen: ItemFilter) -> str:
    """The filter in words, but for the release and the sources, which the page names anyway."""
    given = vars(chosen) | {"tiers": " or ".join(chosen.tiers)}
    shown = (name for name in given if given[name] and name not in ("release", "sources"))
    return ", ".join(f"{name.replace('_', ' ')}: {given[name]}" for name in shown)


def _part(
    session: Session, contest: Contest, texts: Mapping[str, Any], only_mode: Mode | None
) -> dict[str, Any]:
    """What report.html shows of one source."""
    results, source, mode, metric = contest.results, contest.source, contest.mode, contest.metric
    board = Boards(session, results.release, metric, results).values(source, metric)
    tables = [table for table in board["tables"] if only_mode in (None, table.mode)]
    rows = defaultdict(list)
    for table in tables:
        for row in table.models if table.mode == mode else ():
            rows[row.model].append(row)
    incidents = _incidents(session, contest, texts)
    kinds = np.array([each["failure_type"] or "other" for each in incidents])
    by_mode = [] if only_mode else list(_other_modes(contest))
    names = [*contest.scores, *(name for each in by_mode for name in each["contest"].scores)]
    return board | {
        "contest": contest,
        "tables": tables,
        "rows": rows,
        "by_task": [Contest(results, source, mode, metric, [task]) for task in contest.tasks],
        "by_mode": by_mode,
        "all_names": list(dict.fromkeys(names)),
        "by_failure": sorted(
            (_breakdown(kind, contest, kinds == kind) for kind in sorted(set(kinds))),
            key=lambda row: -row["incidents"],
        ),
        "incidents": sorted(incidents, key=lambda each: -each["spread"]),
    }


def _breakdown(name: str, contest: Contest, incidents: Mask) -> dict[str, Any]:
    scores = {each.model: each.scores[incidents].mean() for each in contest.models}
    return {"name": name, "incidents": int(incidents.sum()), "scores": scores}


def _other_modes(contest: Contest) -> Iterator[dict[str, Any]]:
    """Each with the main mode's scores on the same items, since a mode may ask only some."""
    results, source, metric = contest.results, contest.source, contest.metric
    for mode in (mode for mode in MODES if mode != contest.mode):
        other = Contest(where_models_meet(results, source, mode, metric), source, mode, metric)
        if other.models:
            yield {"contest": other, "gains": other.gains_over(contest.mode)}


def _incidents(
    session: Session, contest: Contest, texts: Mapping[str, Any]
) -> list[dict[str, Any]]:
    """In the order of the contenders' scores, each with its items and their answers."""
    names, results = [each.model for each in contest.models], contest.results
    entries = {each.model.name: each for each in results.entries if each.mode == contest.mode}
    found = session.rows("report.first_answers", mode=contest.mode, models=names)
    answers = {(row["item_id"], row["model"]): row for row in found}
    items = defaultdict(list)
    for position, number in zip(np.flatnonzero(contest.items), contest.incidents, strict=True):
        item_id = results.items.item_id[position]
        own = [
            answers[item_id, name] | {"score": entries[name].top1[contest.metric][position]}
            for name in names
        ]
        items[number].append(texts[item_id] | {"answers": own})
    incidents = []
    for number, scores in enumerate(np.column_stack([each.scores for each in contest.models])):
        own = sorted(items[number], key=lambda item: item["task"], reverse=True)
        incidents.append(
            own[0] | {"tasks": own, "scores": scores.tolist(), "spread": np.ptp(scores)}
        )
    return incidents
