"""The rows of `cloudir leaderboard` and of `cloudir.leaderboard`."""

from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Any, get_args, get_type_hints

from cloudir.analysis.filters import ALL, Breakdown, Filters
from cloudir.analysis.leaderboard import Standing, standings
from cloudir.analysis.results import Results
from cloudir.analysis.timeline import CutoffChange, MonthlyScore, by_cutoff, by_month
from cloudir.errors import BadInputError
from cloudir.settings import check_names

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Query:
    filters: Filters
    by: Breakdown | None = None
    is_balanced: bool = False

    def __post_init__(self) -> None:
        check_names("breakdown", [self.by] if self.by else [], get_args(Breakdown))
        if self.filters.after_cutoff and self.by == "cutoff":
            raise BadInputError(
                "--by cutoff needs the incidents that --after-cutoff leaves out. Give one of them."
            )
        if self.is_balanced and (self.by or set(self.filters.sources) - {ALL}):
            raise BadInputError(
                "--balanced ranks on all the public sources together. Leave out --source and --by."
            )

    @property
    def row_type(self) -> type[Any]:
        return {"cutoff": CutoffChange, "month": MonthlyScore}.get(self.by or "", Standing)

    def rows(self, results: Results) -> list[Any]:
        mode = self.filters.mode
        if self.is_balanced:
            return standings(results, ALL, mode, is_balanced=True)
        public = results.items.sources(private=False) if self.by == "source" else [ALL]
        sources = self.filters.sources or [*public, *results.items.sources(private=True)]
        analyse = (
            by_cutoff if self.by == "cutoff" else by_month if self.by == "month" else standings
        )
        return [row for source in dict.fromkeys(sources) for row in analyse(results, source, mode)]

    def frame(self, results: Results) -> "pl.DataFrame":
        """A column has its field's type, even if it is empty."""
        import polars as pl  # slow to import, and the command does without it

        schema = {
            name: next((t for t in (bool, int, float, date) if t in (hint, *get_args(hint))), str)
            for name, hint in get_type_hints(self.row_type).items()
        }
        return pl.DataFrame([*map(vars, self.rows(results))], schema=schema)
