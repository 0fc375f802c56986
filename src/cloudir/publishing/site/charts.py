"""The axes and points of the site's charts, which the templates draw as SVG.

Places are percentages and colours are classes. So a chart fits any width with its text at full
size, follows light and dark, and needs no inline style, which the content policy forbids.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from math import ceil, floor, log10

_MOST_STEPS = 5
# As many as site.css has.
_COLOURS, _DASHES = 10, 3


@dataclass(frozen=True)
class Axis:
    """`ticks` are values and their labels."""

    low: float
    high: float
    ticks: Mapping[float, str]

    def place(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 1)

    def holds(self, value: float) -> bool:
        return self.low <= value <= self.high


@dataclass(frozen=True)
class Series:
    """`points` are by year, with its fraction. So is `mark`, where an upright line is drawn."""

    name: str
    points: Mapping[float, float]
    is_baseline: bool = False
    note: str = ""
    mark: float | None = None


@dataclass(frozen=True)
class Dot:
    """A model's score with its interval, at some cost or time."""

    name: str
    amount: float
    score: float
    low: float | None
    high: float | None


def from_zero(values: Sequence[float | None]) -> Axis:
    """Up to a round number at or above the greatest value."""
    most = max([1.0, *filter(None, values)])
    unit = 10 ** floor(log10(most / _MOST_STEPS))
    step = next(unit * n for n in (1, 2, 5, 10) if unit * n * _MOST_STEPS >= most)
    ticks = [step * n for n in range(ceil(most / step) + 1)]
    labels = {tick: f"{tick / 1000:g}k" if tick >= 1000 else f"{tick:g}" for tick in ticks}
    return Axis(0, ticks[-1], labels)


def of_values(series: Sequence[Series]) -> Axis:
    return from_zero([value for each in series for value in each.points.values()])


def of_years(series: Sequence[Series]) -> Axis:
    years = [year for each in series for year in each.points]
    first, last = floor(min(years)), floor(max(years)) + 1
    step = ceil((last - first) / _MOST_STEPS)
    return Axis(first, last, {year: str(year) for year in range(first, last + 1, step)})


def of_powers(values: Sequence[float], unit: str) -> Axis:
    """For amounts that are placed by their `log10`. `unit` is a pattern, such as "${}"."""
    first, last = floor(log10(min(values))), floor(log10(max(values))) + 1
    decimals = {n: max(2, -n) if n < 0 else 0 for n in range(first, last + 1)}
    ticks: dict[float, str] = {
        n: unit.format(f"{10.0**n:,.{places}f}") for n, places in decimals.items()
    }
    return Axis(first, last, ticks)


def classes_of(series: Sequence[Series]) -> dict[str, str]:
    return classes_by_name(
        (each.name for each in series if not each.is_baseline),
        (each.name for each in series if each.is_baseline),
    )


def classes_by_name(models: Iterable[str], baselines: Iterable[str] = ()) -> dict[str, str]:
    """So a model looks the same in charts beside each other."""
    coloured = {name: f"model-{n % _COLOURS}" for n, name in enumerate(sorted(models))}
    return coloured | {name: f"baseline-{n % _DASHES}" for n, name in enumerate(sorted(baselines))}


def quarter_of(year: float) -> str:
    return f"{floor(year)} Q{floor(year % 1 * 4) + 1}"


def year_of(day: date) -> float:
    return day.year + (day.timetuple().tm_yday - 1) / 366
