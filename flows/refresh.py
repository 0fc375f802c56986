"""The nightly refresh."""

from prefect import flow

from cloudir.errors import Problem
from cloudir.flows.crawl import crawl
from cloudir.flows.evaluate import evaluate
from cloudir.flows.outcome import conclude, problems_of


@flow
def refresh() -> list[Problem]:
    """Crawl, evaluate and publish."""
    problems = problems_of(crawl(return_state=True), "run", "crawl")
    problems += problems_of(evaluate(return_state=True), "run", "evaluate")
    return conclude(problems)
