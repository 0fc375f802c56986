"""The demo: two nights of the sample, with example answers to rank."""

import os

from prefect import flow

from cloudir.errors import Problem, raise_if_failed
from cloudir.evaluation.imported_answers import Origin, import_answers
from cloudir.flows.crawl import crawl
from cloudir.flows.forecast import forecast
from cloudir.flows.outcome import attempt
from cloudir.flows.refresh import refresh
from cloudir.flows.stopping import followed_in_the_ui
from cloudir.sample import EXAMPLE_ANSWERS, EXAMPLE_MODEL, SampleSites
from cloudir.settings import home_folder, load_settings
from cloudir.store.live import Store


@flow
def demo() -> list[Problem]:
    """The last refresh meets any problem of the earlier steps again, and reports it."""
    with followed_in_the_ui(), SampleSites() as sites:
        os.environ["CLOUDIR_MIRROR"] = sites.address
        if not Store(home_folder()).live_path.exists():
            with sites.before_explanations():
                attempt(crawl)
                attempt(forecast)
        if not any(problem.failed for problem in attempt(crawl)):  # the answers need their items
            import_answers(load_settings(), EXAMPLE_ANSWERS, Origin(EXAMPLE_MODEL))
        return raise_if_failed(attempt(refresh))
