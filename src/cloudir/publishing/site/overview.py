"""The pages on the dataset, recent changes, releases, sources and validation."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from cloudir.publishing.changes import recent_publications
from cloudir.publishing.site.folder import Files
from cloudir.publishing.site.pages import page
from cloudir.store.health import read_health
from cloudir.store.live import Store
from cloudir.store.session import Session
from cloudir.store.status import source_state

_PUBLICATIONS_SHOWN = 7
# The stages at which an incident can stop, in the order of the pipeline.
_STAGES = (
    "quarantined",
    "maintenance",
    "open",
    "duplicate",
    "not_english",
    "no_answer",
    "held",
    "excluded",
    "included",
)


def dataset_files(session: Session, funnel_rows: Sequence[Mapping[str, Any]]) -> Files:
    from cloudir.publishing.site import plots  # matplotlib is slow to import

    funnel: dict[str, Counter[str]] = defaultdict(Counter)
    for row in funnel_rows:
        funnel[row["source"]][row["stage"]] = row["incidents"]
    if composition := session.rows("site.composition"):
        yield "plots/growth.png", plots.growth(session.rows("site.growth"))
        yield "plots/funnel.png", plots.funnel(sum(funnel.values(), Counter()), _STAGES)
    yield page(
        "dataset.html", "dataset.html", composition=composition, funnel=funnel, stages=_STAGES
    )


def status_files(store: Store, session: Session) -> Files:
    publications = recent_publications(store, _PUBLICATIONS_SHOWN)
    yield page("changes.html", "changes.html", publications=publications)
    yield page("releases.html", "releases.html", releases=session.rows("releases.list"))
    health = read_health(store.home)
    sources = [row | {"state": source_state(health, row)} for row in session.rows("site.health")]
    yield page("sources.html", "sources.html", sources=sources)
    results = session.rows("validation.last_results")
    findings = session.rows("validation.public_findings")
    yield page("data-docs/index.html", "validation.html", results=results, findings=findings)
