"""The demo: a refresh of the sample, with example answers to rank."""

from prefect import flow

from cloudir.errors import Problem
from cloudir.evaluation.imported_answers import Origin, import_answers
from cloudir.flows.crawl import crawl
from cloudir.flows.outcome import attempt, raise_if_failed
from cloudir.flows.refresh import refresh
from cloudir.sample import EXAMPLE_ANSWERS, EXAMPLE_MODEL
from cloudir.settings import load_settings


@flow
def demo() -> list[Problem]:
    # The answers need their items. If this crawl fails, the refresh's own reports why.
    if not any(problem.failed for problem in attempt(crawl)):
        import_answers(load_settings(), EXAMPLE_ANSWERS, Origin(EXAMPLE_MODEL))
    return raise_if_failed(attempt(refresh))
