"""From status sites, or from imported reports, to items."""

import asyncio
from collections.abc import Callable
from contextlib import nullcontext
from datetime import date
from functools import partial
from typing import Any

from prefect import flow
from prefect.context import AsyncClientContext

from cloudir.errors import BadInputError, Problem, raise_if_failed
from cloudir.flows import forms
from cloudir.flows.outcome import attempt, exclusive, named_after, problems_of
from cloudir.flows.run_log import results
from cloudir.labelling.storage import Named
from cloudir.settings import Settings, load_settings
from cloudir.settings.section import heading
from cloudir.settings.sources import CATALOGUE
from cloudir.sources.crawler import Crawler
from cloudir.sources.storage import crawled_sources
from cloudir.store.live import Store
from cloudir.tasks.crawl import crawl_site, reparse_source
from cloudir.tasks.items import deduplicate, label_reports, make_items, merge_by_cause, write_cases
from cloudir.tasks.step import is_recorded
from cloudir.tasks.store import publish_snapshot
from cloudir.tasks.validate import validate_incidents, validate_items, validate_sources

_BEFORE_CASES = validate_incidents, deduplicate, label_reports, merge_by_cause
_AFTER_CASES = make_items, validate_items, publish_snapshot
_FOUND = (
    "Crawled %(source)s. New incidents: %(new)s. In all: %(incidents)s, with %(root_cause_items)s "
    "root-cause and %(mitigation_items)s mitigation items."
)


@flow(flow_run_name=named_after("sources", "every source"))
@forms.answered
def crawl(
    sources: forms.Sources = None, since: forms.Since = None, reparse: forms.Reparse = False
) -> list[Problem]:
    """Fetch new reports, validate and label them, and queue them for annotation.

    Args:
        sources: The sources to crawl; every enabled one if left out.
        since: Leave out what ended before this day.
        reparse: Parse the stored documents again, and fetch nothing.
    """
    settings = load_settings()
    if reparse and since:
        raise BadInputError("--reparse reads every stored page, so leave out --since.")
    for name in sources or ():
        if name in CATALOGUE and name not in settings.sources:
            line = heading("sources", name)
            raise BadInputError(f"{name} is off. Add the line {line} to cloudir.toml.")
    chosen = settings.chosen_sources(sources)
    with exclusive(settings, "crawl"):
        entries = crawled_sources(settings)
        names = [name for name in chosen if entries[name].urls]
        if imported := [name for name in sources or () if name not in names]:
            raise BadInputError(
                f"{imported[0]} is for imports, so it is never crawled. Use cloudir import reports."
            )
        before = {row["source"]: row["incidents"] for row in _totals(settings, names)}
        crawls: list[tuple[str, Callable[[], list[Problem]]]]
        if reparse:
            crawls = [(name, partial(reparse_source, settings, name)) for name in names]
        else:
            crawls = asyncio.run(_crawl_sites(settings, names, since))
        problems = [each for name, get in crawls for each in problems_of("source", name, get)]
        problems += attempt(validate_sources, settings, names)
        problems += curate(settings)
        for row in _totals(settings, names):
            results.info(_FOUND, row | {"new": row["incidents"] - before.get(row["source"], 0)})
        return raise_if_failed(problems)


def _totals(settings: Settings, sources: list[str]) -> list[dict[str, Any]]:
    rows = Store(settings.home).rows("crawl.totals") if is_recorded() else []
    return [row for row in rows if row["source"] in sources]


@flow
def curate_imports(named: Named | None = None) -> list[Problem]:
    """Make items of imported reports, by the same steps as of crawled ones."""
    settings = load_settings()
    with exclusive(settings, "crawl"):
        return raise_if_failed(curate(settings, named))


def curate(settings: Settings, named: Named | None = None) -> list[Problem]:
    """Validate, merge and label the newly stored posts, and make their items."""
    problems = [problem for step in _BEFORE_CASES for problem in attempt(step, settings)]
    problems += attempt(write_cases, settings, named)
    return problems + [problem for step in _AFTER_CASES for problem in attempt(step, settings)]


async def _crawl_sites(
    settings: Settings, sources: list[str], since: date | None
) -> list[tuple[str, Callable[[], list[Problem]]]]:
    """Every site at once, on one event loop, so that no pool of threads limits how many."""
    # The tasks share one Prefect client; each would otherwise load the root certificates anew.
    client = AsyncClientContext.get_or_create() if is_recorded() else nullcontext()
    async with client, Crawler(settings, sources) as crawler:
        crawls = [
            (source, asyncio.create_task(crawl_site(crawler, source, site, since)))
            for source, site in crawler.sites
        ]
        await asyncio.gather(*(each for _, each in crawls), return_exceptions=True)
    return [(source, each.result) for source, each in crawls]
