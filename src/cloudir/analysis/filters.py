"""Which results to look at, and the check that they name things that exist."""

from dataclasses import dataclass
from datetime import date
from typing import Literal, get_args

from cloudir.errors import BadInputError
from cloudir.records import FORECASTS, LIVE, MODES, TASKS, Mode, Task, Tier
from cloudir.scoring.metrics import METRICS
from cloudir.settings import Settings, check_names
from cloudir.store.session import Session

# The source that stands for every source that is not private.
ALL = "all"
# What a board ranks by unless told, and what it ranks by without that: ROUGE-L needs no download.
MAIN_METRIC, FALLBACK_METRIC = "match", "rouge_l"
# A judge's verdicts as a metric: 100 for a correct answer, else 0.
JUDGE = "judge"
BOARD_METRICS = (*METRICS, JUDGE)

Breakdown = Literal["source", "cutoff", "month"]


@dataclass(frozen=True)
class Filters:
    """A field left at its default filters nothing. Filters on models keep the baselines."""

    release: str = LIVE
    sources: tuple[str, ...] = ()
    metric: str | None = None
    task: Task | None = None
    mode: Mode | None = None
    models: tuple[str, ...] = ()
    tiers: tuple[str, ...] = ()
    failure_type: str | None = None
    since: date | None = None
    until: date | None = None
    sample: int | None = None
    open_weights: bool = False
    after_cutoff: bool = False
    public_only: bool = False

    def check(self, session: Session, settings: Settings | None = None) -> None:
        """A source or a model is known if the store or the settings have it."""
        [stored] = session.rows("results.names")
        sources, models = (settings.sources, settings.models) if settings else ({}, {})
        for what, names, known in (
            ("release", [self.release] * (self.release != FORECASTS), stored["releases"]),
            ("source", self.sources, [ALL, *sources, *stored["sources"]]),
            ("model", self.models, [*models, *stored["models"]]),
            ("metric", [self.metric], BOARD_METRICS),
            ("task", [self.task], TASKS),
            ("mode", [self.mode], MODES),
            ("tier", self.tiers, get_args(Tier)),
            ("failure type", [self.failure_type], stored["failure_types"]),
        ):
            check_names(what, [name for name in names if name], set(known))
        if self.sample is not None and not (isinstance(self.sample, int) and self.sample > 0):
            raise BadInputError(f"The sample is {self.sample!r}. Give a whole number from 1.")
        if self.since and self.until and self.since > self.until:
            raise BadInputError(f"--since {self.since} is after --until {self.until}. Swap them.")


def chosen_release(release: str | None, forecasts: bool) -> str:
    if release and forecasts:
        raise BadInputError("A release holds no forecasts. Give either --release or --forecasts.")
    return FORECASTS if forecasts else release or LIVE
