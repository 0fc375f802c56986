"""The demo: two nights of the sample, with example answers to rank."""

import os

from prefect import flow

from cloudir.dataset.items import bring_up_to_date
from cloudir.errors import Problem, raise_if_failed
from cloudir.evaluation.imported_answers import Origin, import_answers
from cloudir.flows.crawl import crawl
from cloudir.flows.forecast import forecast
from cloudir.flows.outcome import attempt
from cloudir.flows.refresh import refresh
from cloudir.flows.stopping import followed_in_the_ui
from cloudir.labelling import storage
from cloudir.labelling.storage import MainPost
from cloudir.records import TASKS, Case, Reference
from cloudir.sample import EXAMPLE_ANSWERS, EXAMPLE_MODEL, SampleSites
from cloudir.sample.sites import load_reports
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
        failures = [problem for problem in attempt(crawl) if problem.failed]
        if any(problem.cause == "download" for problem in failures):
            _label_as_written(Store(home_folder()))
        if all(problem.cause == "download" for problem in failures):  # the answers need their items
            import_answers(load_settings(), EXAMPLE_ANSWERS, Origin(EXAMPLE_MODEL))
        return raise_if_failed(attempt(refresh))


def _label_as_written(store: Store) -> None:
    """The sample's reports are written in parts, which serve until the labeller is downloaded."""
    reports, labels = {each.id: each for each in load_reports()}, []
    for post in store.records(MainPost, "labelling.unlabelled", version="sample"):
        report = reports[post.incident_id]
        cause, fix = (
            Reference(text) if text else Reference.missing(task)
            for task, text in zip(TASKS, (report.cause, report.fix), strict=True)
        )
        labels.append(post.default_label("sample", Case(report.summary, (), cause, fix), (), 1))
    storage.save(store, labels)
    bring_up_to_date(store)
