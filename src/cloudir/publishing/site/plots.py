"""The site's plots, as PNG: an SVG's inline styles would break a strict content policy."""

# matplotlib.dates has no types.
# mypy: allow-untyped-calls

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import Figure

from cloudir.analysis.leaderboard import Standing
from cloudir.analysis.timeline import MonthlyScore
from cloudir.publishing.site.pages import label

_TABLEAU = colormaps["tab20"](range(20))
# The strong colours first, and without the grey that the baselines have.
_COLOURS = [tuple(_TABLEAU[n]) for n in [*range(0, 20, 2), *range(1, 20, 2)] if n not in (14, 15)]
_MARKERS = "osD^vP"
_DASHES = ("--", ":", "-.")
_YEARS_SHOWN = timedelta(days=5 * 365)
_FEWEST_IN_A_QUARTER = 3
_SOURCES_SHOWN = 9


def over_time(months: Sequence[MonthlyScore], metric: str) -> bytes:
    axes = _axes("By the quarter in which the incident began", y=f"{metric} Top1")
    since = max((month.month for month in months), default=date.max) - _YEARS_SHOWN
    for model, style in _styles(months).items():
        own = [month for month in months if month.model == model]
        quarters = _by_quarter(month for month in own if month.month >= since)
        name = f"{model} (cutoff {own[0].cutoff:%Y-%m})" if own[0].cutoff else model
        axes.plot(date2num(list(quarters)), list(quarters.values()), label=name, ms=4, **style)
        if own[0].cutoff:
            axes.axvline(date2num(own[0].cutoff), color=style["color"], linewidth=1.2, alpha=0.7)
    _show_dates(axes)
    return _png(axes)


def against_cost(rows: Sequence[Standing], metric: str) -> bytes:
    axes = _axes("Against cost", x="Dollars per 1,000 items", y=f"{metric} Top1")
    styles = _styles(rows)
    costs = [1000 * row.dollars / row.items for row in rows]
    for row, cost in zip(rows, costs, strict=True):
        style = styles[row.model]
        if row.is_baseline:
            axes.axhline(row.top1, label=row.model, color=style["color"], ls=style["linestyle"])
            continue
        name = row.model if row.rank else f"{row.model} (unranked)"
        axes.plot(cost, row.top1, label=name, ms=8, ls="none", **style)
        if row.top1_low is not None and row.top1_high is not None:
            axes.vlines(cost, row.top1_low, row.top1_high, color=style["color"])
    # Logarithmic, but linear near zero, so that free models show.
    axes.set_xscale("symlog", linthresh=0.1, linscale=0.5)
    axes.set_xlim(-0.02, 2 * max(1, *costs))
    axes.xaxis.set_major_formatter("{x:,g}")
    return _png(axes)


def growth(rows: Sequence[Mapping[str, Any]]) -> bytes:
    axes = _axes("Items, by when their incident began", y="Items so far")
    sizes: Counter[str] = Counter()
    for row in rows:
        sizes[row["source"]] += row["items"]
    added: dict[str, Counter[date]] = {
        name: Counter() for name, _ in sizes.most_common(_SOURCES_SHOWN)
    }
    for row in rows:
        name = row["source"] if row["source"] in added else "other sources"
        added.setdefault(name, Counter())[row["month"]] += row["items"]
    if months := sorted({row["month"] for row in rows}):
        totals = [np.cumsum([counts[month] for month in months]) for counts in added.values()]
        axes.stackplot(date2num(months), totals, labels=added, colors=_COLOURS, step="post")
    _show_dates(axes)
    return _png(axes)


def funnel(stopped: Counter[str], stages: Sequence[str]) -> bytes:
    axes = _axes("Incidents left after each screen")
    left = {"seen": stopped.total()}
    for stage in filter(stopped.get, stages[:-1]):
        left[f"less {label(stage)}"] = min(left.values()) - stopped[stage]
    bars = axes.barh(list(left), list(left.values()), color=_COLOURS[0])
    axes.bar_label(bars, fmt="{:,.0f}", padding=4)
    axes.margins(x=0.12)
    axes.invert_yaxis()
    axes.grid(False)
    return _png(axes)


def _by_quarter(months: Iterable[MonthlyScore]) -> dict[date, float]:
    """Each mean is dated to the middle of its quarter."""
    quarters = defaultdict(list)
    for month in months:
        quarters[date(month.month.year, (month.month.month - 1) // 3 * 3 + 2, 15)].append(month)
    return {
        middle: sum(each.top1 * each.items for each in scores) / items
        for middle, scores in sorted(quarters.items())
        if (items := sum(each.items for each in scores)) >= _FEWEST_IN_A_QUARTER
    }


def _styles(rows: Sequence[MonthlyScore] | Sequence[Standing]) -> dict[str, dict[str, Any]]:
    """By name, so that a model looks the same in the plots beside each other."""
    models = sorted({row.model for row in rows if not row.is_baseline})
    baselines = sorted({row.model for row in rows if row.is_baseline})
    return {
        model: {"color": _COLOURS[n % len(_COLOURS)], "marker": _MARKERS[n % len(_MARKERS)]}
        for n, model in enumerate(models)
    } | {
        model: {"color": "grey", "marker": ".", "linestyle": _DASHES[n % len(_DASHES)]}
        for n, model in enumerate(baselines)
    }


def _axes(title: str, x: str = "", y: str = "") -> Axes:
    axes = Figure(figsize=(5.8, 4.2), layout="constrained").subplots()
    axes.set_title(title, loc="left", fontsize=11)
    axes.set(xlabel=x, ylabel=y, axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    return axes


def _show_dates(axes: Axes) -> None:
    locator = AutoDateLocator(minticks=3, maxticks=8)
    axes.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))


def _png(axes: Axes) -> bytes:
    figure = axes.get_figure(root=True)
    assert figure
    if entries := len(axes.get_legend_handles_labels()[1]):
        figure.legend(loc="outside lower left", ncols=2, frameon=False, fontsize=8.5)
        figure.set_figheight(3.8 + 0.1 * entries)
    image = BytesIO()
    figure.savefig(image, format="png", dpi=180)
    return image.getvalue()
