"""The leaderboard, scores over time and comparisons, as tables for a terminal."""

import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING

from cloudir.analysis.intervals import FEWEST_ITEMS
from cloudir.analysis.leaderboard import Standing
from cloudir.analysis.results import LEAST_COVERAGE
from cloudir.analysis.table_formats import Estimate
from cloudir.analysis.timeline import CutoffChange, MonthlyScore
from cloudir.cli.output import WIDTH, draw_table, note, width_of
from cloudir.records import ALL, EVIDENCE_MODES, FORECASTS, LIVE
from cloudir.scoring.metrics import DECLARED, family_of, in_order_shown
from cloudir.scoring.scorer import JUDGE

if TYPE_CHECKING:  # it imports scipy, which the leaderboard does without
    from cloudir.analysis.comparison import Comparison

_Marked = Standing | CutoffChange | MonthlyScore
_BOARD = attrgetter("source", "task", "mode", "failure_type")
_WRAPPED = ("model", "finding", "incident")
_LEFT_ALIGNED = (*_WRAPPED, "item", "source", "task", "mode", "metric")


def show_standings(rows: Sequence[Standing], metric: str, release: str) -> None:
    """Ranked by one metric, with the Top1 of the others beside it."""
    lacking: list[Standing] = []
    for (source, task, mode, kind), group in groupby(rows, _BOARD):
        board = list(group)
        top1 = {(row.model, row.metric): row.top1 for row in board}
        shown = [row for row in board if row.metric == metric]
        scored = {row.model for row in shown}
        others = {row.model: _unscored(row, metric) for row in board if row.model not in scored}
        shown += others.values()
        lacking += others.values()
        ranked = [row for row in shown if row.rank]
        basis = f"{ranked[0].items:,} shared items" if ranked else "unranked"
        tiers = "+".join(sorted({tier for row in shown for tier in row.tiers.split("+")}))
        sources = "sources balanced" if board[0].balanced_sources else source_title(source)
        sources += f", {kind}" if kind else ""
        _show_table(
            f"{task}, {mode}, {sources}: {basis}, {tiers} labels, by {metric}",
            [_cells(row, top1) for row in ranked],
            [_cells(row, top1) for row in shown if not row.rank],
        )
        models = [row for row in shown if not row.is_baseline and row.items]
        if models and all((row.margin or 0) < 0 for row in models):
            _footnote(f"On {task}, every model is behind a baseline: {models[0].baseline}.")
    _explain_standings([row for row in rows if row.metric == metric] + lacking, release)
    if lacking:
        _footnote(f"n=0 marks a model with no score by {metric}. Run {DECLARED[metric].command}.")


def _unscored(other: Standing, metric: str) -> Standing:
    """A model's row by another metric, for a board whose own metric has not scored it."""
    return replace(
        other, metric=metric, rank=None, items=0, top5=None, margin=None, margin_low=None
    )


def _explain_standings(rows: Sequence[Standing], release: str) -> None:
    first = rows[0]
    _footnote(
        "Scores are Top1 from 0 to 100, ± half the 95% interval. Rank"
        f"{'' if first.top5 is None else ', top5'} and margin (over the best baseline; * beyond "
        f"chance) are by {first.metric}."
    )
    declared = DECLARED[first.metric]
    meaning = f"{first.metric} {declared.meaning}."
    if declared.least_correct is not None and first.metric != JUDGE:
        agreement = _agreement(first.metric_checked, first.metric_agreement, first.metric_kappa)
        rule = f", with {declared.least_correct:g} or more taken as correct"
        meaning += f" {first.metric} {agreement}{rule * bool(first.metric_checked)}."
    _footnote(meaning)
    if first.balanced_sources:
        names = {name for row in rows for name in (row.balanced_sources or "").split("+")}
        _footnote(
            f"Each source of which a model answered {FEWEST_ITEMS} of a board's items weighs the "
            f"same: {', '.join(sorted(names))}. cover is that of its least answered source."
        )
    if any(row.best_rank != row.worst_rank for row in rows):
        _footnote("A range of ranks means that these items cannot tell those places apart.")
    if not all(row.rank for row in rows):
        _footnote(
            "n= gives the items of an unranked model. "
            f"A rank needs {LEAST_COVERAGE:.0%} of all items, and at least {FEWEST_ITEMS}."
        )
    if any(row.mode in EVIDENCE_MODES for row in rows):
        _footnote("steps and seconds are means for an item, and $ is the sum for all.")
    _explain_marks(rows)
    _explain_few_items(max(row.items for row in rows), first.source, release)
    if any(map(_few_answers, rows)):
        _footnote("In brackets: how many answers top5 is the best of, where that is under five.")
    for row in {row.judge: row for row in rows if row.judge}.values():
        agreement = _agreement(row.judge_checked, row.judge_agreement, row.judge_kappa)
        column = JUDGE if row.metric == JUDGE else "correct"
        _footnote(f"The column {column} is by the judge {row.judge}, which {agreement}.")


def _name(row: _Marked) -> str:
    """The footnotes go to stderr, so the table itself must say what was imported."""
    marks = row.marks or ""
    return row.model + (" (imported)" if marks.startswith("imported") else "†" * bool(marks))


def _explain_marks(rows: Sequence[_Marked]) -> None:
    marks: dict[str, dict[str, None]] = {}
    for row in rows:
        if row.marks:
            marks.setdefault(f"{row.model}: {row.marks}", {})[row.task] = None
    for text, tasks in marks.items():
        _footnote(f"† {text} ({', '.join(tasks)}).")
    if any(": imported" in text for text in marks):
        _footnote("Imported answers came from a file, and may have been made with the references.")
    if any("without " in text for text in marks):
        _footnote(
            "Its server did not follow the protocol. Without temperature, the server's own is "
            "used. Without logprobs, answers are ranked by how far they agree."
        )


def _explain_few_items(items: int, source: str, release: str) -> None:
    if items >= FEWEST_ITEMS:
        return
    _footnote(
        f"So few items tell little: with {items}, one answer moves a score by up to "
        f"{100 / items:.0f} points, and a worse model often comes out ahead by chance. Read each "
        "item's answers with cloudir show INCIDENT_ID. This lists the ids and their scores:"
    )
    is_release = release not in (LIVE, FORECASTS)
    only = [f"release = '{release}'"] * is_release + [f"source = '{source}'"] * (source != ALL)
    rows = "release_" * is_release + "scores" + " WHERE " * bool(only) + " AND ".join(only)
    note(f'  cloudir sql "SELECT incident_id, task, model, metric, top1 FROM {rows}"')


def _cells(row: Standing, top1: Mapping[tuple[str, str], float]) -> dict[str, str]:
    is_clear = row.items >= FEWEST_ITEMS and (row.margin_low or 0) * (row.margin_high or 0) > 0
    ranks = "-".join(map(str, dict.fromkeys([row.best_rank, row.worst_rank])))
    margin = _number(row.margin, "+.1f") + ("*" if is_clear else "")
    others = (name for name in in_order_shown(row.metric)[1:] if name != JUDGE)
    return {
        "rank": ranks if row.rank else f"n={row.items}",
        "model": _name(row),
        row.metric: f"{Estimate(row.top1, row.top1_low, row.top1_high):.1f}" if row.items else "",
        "top5": _number(row.top5) + _few_answers(row),
        "margin": "base" if row.is_baseline else margin,
        **{name: _number(top1.get((row.model, name))) for name in others},
        "correct": f"{row.correct:.0%}/{row.judged}" if row.judged and row.metric != JUDGE else "",
        "cover": _share(row.coverage),
        "fail": _share(row.failed),
        "words": _number(row.words, ".0f"),
        "steps": _number(row.steps),
        "seconds": _number(row.seconds) if row.mode in EVIDENCE_MODES else "",
        "$": _number(row.dollars or None, ".2f"),
    }


def _few_answers(row: Standing) -> str:
    answers = round(row.answers, 1)
    return f"({answers:g})" if answers < 5 and row.top5 is not None else ""


def _share(share: float) -> str:
    """Only exactly 0 shows as 0%, and only exactly 1 as 100%."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def _agreement(checked: int, share: float | None, kappa: float | None) -> str:
    if not checked:
        return "is unchecked: no person has judged the same answers"
    return (
        f"agrees with people on {share:.0%} of {checked:,} verdicts "
        f"(kappa {_number(kappa, '.2f') or 'undefined'})"
    )


def show_cutoff_changes(rows: Sequence[CutoffChange], metric: str) -> None:
    for (source, task), group in groupby(rows, lambda row: (row.source, row.task)):
        cells = [
            {
                "model": _name(row),
                "mode": row.mode,
                "cutoff": str(row.cutoff),
                "before": f"{_number(row.before)} ({row.items_before})",
                "after": f"{_number(row.after)} ({row.items_after})",
                "change": _number(row.change, "+.1f"),
                "baselines": _number(row.baseline_change, "+.1f"),
                "excess": f"{Estimate(row.excess, row.excess_low, row.excess_high):+.1f}"
                + ("*" if row.drops else ""),
            }
            for row in group
        ]
        _show_table(f"{task}, {source}: Top1 by {metric} (items)", cells)
    _footnote(
        "excess is the model's change minus the baselines' on the same items. * marks a drop "
        "beyond chance, as memorising the earlier reports would cause."
    )
    _explain_marks(rows)


def show_months(rows: Sequence[MonthlyScore], metric: str) -> None:
    for (source, task), group in groupby(rows, lambda row: (row.source, row.task)):
        cells = [
            {
                "month": f"{row.month:%Y-%m}",
                "model": _name(row),
                "mode": row.mode,
                "top1": _number(row.top1),
                "top5": _number(row.top5),
                "items": str(row.items),
                "cutoff": "after" if row.cutoff and row.month > row.cutoff else "",
            }
            for row in sorted(group, key=lambda row: (row.month, -row.top1))
        ]
        _show_table(f"{task}, {source_title(source)}: {metric} by the month of the incident", cells)
    _explain_marks(rows)


def show_comparisons(rows: Sequence["Comparison"], ranking: str, release: str) -> None:
    for _, group in groupby(rows, lambda row: (row.task, row.a_mode, row.b_mode)):
        metrics = list(group)
        main = next((row for row in metrics if row.metric == ranking), metrics[0])
        a_is, b_is = (
            "; ".join(filter(None, side))
            for side in ((main.a_mode, main.a_marks), (main.b_mode, main.b_marks))
        )
        _show_table(
            f"{main.task}, {source_title(main.source)}: A is {main.a} ({a_is}), "
            f"B is {main.b} ({b_is})",
            [
                {
                    "metric": row.metric,
                    "items": str(row.items),
                    "A": _number(row.a_top1),
                    "B": _number(row.b_top1),
                    "A - B": format(
                        Estimate(row.difference, row.difference_low, row.difference_high), "+.1f"
                    ),
                    "p": _number(row.p_corrected, ".4f"),
                    "finding": _conclusion(row),
                }
                for row in metrics
            ],
        )
        gaps = [
            {
                "item": gap.item_id,
                "source": gap.source,
                "incident": gap.incident_id,
                "A": _number(gap.a_top1),
                "B": _number(gap.b_top1),
            }
            for gap in main.largest_gaps
        ]
        if gaps:
            _show_table(f"Where they differ most by {main.metric}", gaps)
    families = Counter(family_of(row.metric) for row in rows)
    _footnote(
        "Scores are Top1, ± half the 95% interval of one comparison. p is a paired permutation "
        "test's, corrected by Holm's method within each group of rows: "
        + ", ".join(f"{count} by {name}" for name, count in families.items())
        + "."
    )
    _explain_few_items(max(row.items for row in rows), rows[0].source, release)


def _conclusion(row: "Comparison") -> str:
    if row.different:
        return "A is better" if row.difference > 0 else "B is better"
    if not row.largest_gaps:
        return "cannot tell apart: equal on every item"
    if row.smallest_visible is None:
        return "cannot tell apart: too few items to show any difference"
    return f"cannot tell apart; {row.smallest_visible:.2f} or more would show"


def _show_table(title: str, *sections: Sequence[Mapping[str, str]]) -> None:
    """Empty columns are left out, and names wrap to fit."""
    rows = [row for section in sections for row in section]
    columns = [name for name in rows[0] if any(row[name] for row in rows)]
    has_room = sum(width_of(name, rows) + 2 for name in columns) <= WIDTH
    draw_table(title, sections, columns, _LEFT_ALIGNED, _WRAPPED, gap=int(has_room))
    print()


def _footnote(text: str) -> None:
    note(textwrap.fill(text, WIDTH))


def source_title(source: str) -> str:
    return "all public sources" if source == ALL else source


def _number(value: float | None, form: str = ".1f") -> str:
    return "" if value is None else format(value, form)
