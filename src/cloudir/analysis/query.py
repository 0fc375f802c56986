"""The rows of `cloudir leaderboard` and of `cloudir.leaderboard`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING, Any, Self, get_args, get_type_hints

from cloudir.analysis.leaderboard import Standing, by_failure_type, standings
from cloudir.analysis.results import EVERY_MODEL, Entrants, Results, load_results
from cloudir.analysis.timeline import CutoffChange, MonthlyScore, by_cutoff, by_month
from cloudir.errors import BadInputError
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.records import ALL, Breakdown
from cloudir.scoring.metrics import DECLARED
from cloudir.settings import Settings, check_names
from cloudir.store.session import Session

if TYPE_CHECKING:
    import polars as pl

_BREAKDOWNS: dict[str, Callable[..., list[Any]]] = {
    "cutoff": by_cutoff,
    "month": by_month,
    "failure-type": by_failure_type,
}


@dataclass(frozen=True)
class Query:
    chosen: ItemFilter
    entrants: Entrants = EVERY_MODEL
    metric: str | None = None
    by: Breakdown | None = None
    is_balanced: bool = False

    def __post_init__(self) -> None:
        check_names("metric", [self.metric] if self.metric else [], DECLARED)
        check_names("breakdown", [self.by] if self.by else [], get_args(Breakdown))
        if self.entrants.after_cutoff and self.by == "cutoff":
            raise BadInputError(
                "--by cutoff needs the incidents that --after-cutoff leaves out. Give one of them."
            )
        if self.is_balanced and (self.by or set(self.chosen.sources) - {ALL}):
            raise BadInputError(
                "--balanced ranks on all the public sources together. Leave out --source and --by."
            )

    @property
    def row_type(self) -> type[Any]:
        return {"cutoff": CutoffChange, "month": MonthlyScore}.get(self.by or "", Standing)

    def or_release(self, session: Session) -> Self:
        return replace(self, chosen=self.chosen.or_release(session))

    def load(
        self, session: Session, metrics: Sequence[str] = (), settings: Settings | None = None
    ) -> Results:
        """The results by `metrics` or, with none, by the query's metric or else by all."""
        self.chosen.check(session, settings)
        self.entrants.check(session, settings)
        own = [self.metric] if self.metric else []
        return load_results(session, self.chosen, metrics or own, self.entrants)

    def rows(self, results: Results) -> list[Any]:
        mode = self.chosen.mode
        if self.is_balanced:
            return standings(results, ALL, mode, is_balanced=True)
        public = results.items.sources(private=False) if self.by == "source" else [ALL]
        sources = self.chosen.sources or [*public, *results.items.sources(private=True)]
        analyse = _BREAKDOWNS.get(self.by or "", standings)
        return [row for source in dict.fromkeys(sources) for row in analyse(results, source, mode)]

    def frame(self, results: Results) -> "pl.DataFrame":
        """A column has its field's type, even if it is empty."""
        import polars as pl  # slow to import, and the command does without it

        schema = {
            name: next((t for t in (bool, int, float, date) if t in (hint, *get_args(hint))), str)
            for name, hint in get_type_hints(self.row_type).items()
        }
        return pl.DataFrame([*map(vars, self.rows(results))], schema=schema)
