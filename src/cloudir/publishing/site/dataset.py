"""The dataset's page: what it holds, how it grew, and where the other incidents stopped."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from cloudir.publishing.site.folder import Files
from cloudir.publishing.site.pages import page
from cloudir.store.session import Session

# In the order in which an incident meets them.
_STAGES = (
    "quarantined",
    "maintenance",
    "open",
    "duplicate",
    "no_answer",
    "held",
    "excluded",
    "included",
)


def files(session: Session, funnel_rows: Sequence[Mapping[str, Any]]) -> Files:
    from cloudir.publishing.site import plots  # a quiet night never pays for matplotlib

    funnel: dict[str, Counter[str]] = defaultdict(Counter)
    for row in funnel_rows:
        funnel[row["source"]][row["stage"]] = row["incidents"]
    if composition := session.rows("site.composition"):
        yield "plots/growth.png", plots.growth(session.rows("site.growth"))
        yield "plots/funnel.png", plots.funnel(sum(funnel.values(), Counter()), _STAGES)
    yield page(
        "dataset.html", "dataset.html", composition=composition, funnel=funnel, stages=_STAGES
    )
