"""Which items to ask, score, rank or export. The statement `filter.choose` applies it."""

import logging
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import date
from typing import Self, get_args

from cloudir.errors import BadInputError
from cloudir.records import ALL, FORECASTS, LIVE, MODES, TASKS, Mode, Split, Task, Tier
from cloudir.settings import Settings, check_names
from cloudir.store.session import Session

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ItemFilter:
    """A field left at its default filters nothing. The mode `icl` keeps what it can ask.

    `sample` and `limit` count for each board: a task of the public sources, or of a private one.
    """

    release: str = LIVE
    sources: tuple[str, ...] = ()
    task: Task | None = None
    mode: Mode | None = None
    split: Split | None = None
    tiers: tuple[str, ...] = ()
    failure_type: str | None = None
    since: date | None = None
    until: date | None = None
    sample: int | None = None
    limit: int | None = None

    def __post_init__(self) -> None:
        for what, names, known in (
            ("task", [self.task], TASKS),
            ("mode", [self.mode], MODES),
            ("split", [self.split], get_args(Split)),
            ("tier", self.tiers, get_args(Tier)),
        ):
            check_names(what, [name for name in names if name is not None], known)
        for what, count in (("sample", self.sample), ("limit", self.limit)):
            if count is not None and not (isinstance(count, int) and count > 0):
                raise BadInputError(f"The {what} is {count!r}. Give a whole number from 1.")
        if self.limit and self.sample:
            raise BadInputError(
                "--limit takes the newest items, and --sample a random draw. Give only one of them."
            )
        if self.since and self.until and self.since > self.until:
            raise BadInputError(f"--since {self.since} is after --until {self.until}. Swap them.")

    @property
    def is_whole(self) -> bool:
        """Whether it keeps every item of its release."""
        return self == ItemFilter(self.release)

    @property
    def boards(self) -> "ItemFilter":
        """The boards after a run on these items: the whole ones, unless it is unranked there."""
        is_whole = replace(self, sources=(), task=None, mode=None, limit=None).is_whole
        return ItemFilter(self.release) if is_whole else replace(self, limit=None)

    def or_release(self, session: Session) -> Self:
        """A home with no items of its own uses its newest release, or else the built-in one."""
        if self.release != LIVE or not (releases := session.values("filter.stand_ins")):
            return self
        used, *others = releases
        more = f" It also has {', '.join(others)}: choose with --release." * bool(others)
        _log.info("This home has no items of its own, so the release %s is used.%s", used, more)
        return replace(self, release=used)

    def check(self, session: Session, settings: Settings | None = None) -> None:
        """Refuse names that neither the store nor the settings have."""
        [stored] = session.rows("filter.names", release=self.release)
        for what, names, others in (
            ("release", {self.release} - {LIVE, FORECASTS}, []),
            ("source", self.sources, [ALL, *(settings.sources if settings else ())]),
            ("failure type", filter(None, [self.failure_type]), []),
        ):
            check_names(what, list(names), {*stored[what], *others})

    def choose(self, session: Session, leave_one_out: Collection[str] | None = None) -> list[str]:
        """Fill the session's table `chosen_items`, and return its ids: newest first, or as drawn.

        `icl` asks the pool items of the sources in `leave_one_out`: by default, where it has.
        """
        if leave_one_out is None and self.mode == "icl":
            leave_one_out = session.values("filter.pools_asked", release=self.release)
        session.execute("filter.choose", **vars(self), leave_one_out=list(leave_one_out or ()))
        return session.values("filter.chosen")


def chosen_release(release: str | None, forecasts: bool) -> str:
    if release and forecasts:
        raise BadInputError("A release holds no forecasts. Give either --release or --forecasts.")
    return FORECASTS if forecasts else release or LIVE
