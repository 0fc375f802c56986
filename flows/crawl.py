"""From status sites to items."""

from datetime import date

from prefect import flow

from cloudir.errors import Problem
from cloudir.flows.outcome import alone, conclude, problems_of
from cloudir.settings import Settings, load_settings
from cloudir.tasks.crawl import crawl_one_site
from cloudir.tasks.deduplicate import deduplicate
from cloudir.tasks.items import make_items
from cloudir.tasks.label import label_reports
from cloudir.tasks.snapshot import publish_snapshot
from cloudir.tasks.validate import validate_incidents


@flow
def crawl(sources: list[str] | None = None, since: date | None = None) -> list[Problem]:
    """Fetch new reports, validate and label them, and queue them for annotation.

    Args:
        sources: The sources to crawl; every enabled one if left out.
        since: Leave out what is older than this day.
    """
    settings = load_settings()
    with alone(settings, "crawl"):
        crawls = [
            (name, crawl_one_site.submit(settings, name, site, since))
            for name, source in settings.chosen_sources(sources).items()
            for site in source.urls
        ]
        problems = []
        for name, future in crawls:
            future.wait()
            problems += problems_of(future.state, "source", name)
        return conclude(problems + curate(settings))


def curate(settings: Settings) -> list[Problem]:
    """Take whatever is newly stored the rest of the way to items."""
    problems = []
    for step in (validate_incidents, deduplicate, label_reports, make_items, publish_snapshot):
        problems += problems_of(step(settings, return_state=True), "run", step.name)
    return problems
