"""Validate the sources, incidents, items and scores."""

from cloudir.errors import Problem, raise_if_failed
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.tasks.step import step
from cloudir.validation.checks import check, check_incidents


@step("validate incidents")
def validate_incidents(settings: Settings) -> list[Problem]:
    return check_incidents(Store(settings.home))


@step("validate sources")
def validate_sources(settings: Settings, sources: list[str]) -> list[Problem]:
    """Check every source's health, and return the problems of `sources` only."""
    return [each for each in check(Store(settings.home), "sources") if each.subject in sources]


@step("validate items")
def validate_items(settings: Settings) -> list[Problem]:
    return raise_if_failed(check(Store(settings.home), "items"))


@step("validate scores")
def validate_scores(settings: Settings) -> list[Problem]:
    return raise_if_failed(check(Store(settings.home), "scores"))
