"""Which results to look at."""

from dataclasses import dataclass
from datetime import date

from cloudir.records import LIVE, Mode, Task

# The source that stands for every source that is not private.
ALL = "all"


@dataclass(frozen=True)
class Filters:
    """A field left at its default filters nothing. Filters on models keep the baselines."""

    release: str = LIVE
    source: str = ALL
    metric: str | None = None
    task: Task | None = None
    mode: Mode | None = None
    models: tuple[str, ...] = ()
    tiers: tuple[str, ...] = ()
    failure_type: str | None = None
    since: date | None = None
    until: date | None = None
    open_weights: bool = False
    after_cutoff: bool = False
    public_only: bool = False
