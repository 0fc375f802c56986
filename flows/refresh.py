"""The nightly refresh."""

from datetime import UTC, datetime
from typing import Any

from prefect import State, flow, get_client
from prefect.runtime import flow_run
from prefect.states import Cancelled

from cloudir.errors import CloudirError, Problem
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.flows import forms
from cloudir.flows.crawl import crawl
from cloudir.flows.evaluate import evaluate, score_answers
from cloudir.flows.forecast import forecast
from cloudir.flows.outcome import attempt, run_unattended
from cloudir.flows.run_log import results
from cloudir.records import FORECASTS, LIVE
from cloudir.settings import Settings, home_folder
from cloudir.store.live import Store
from cloudir.tasks.artifacts import write_artifacts
from cloudir.tasks.refresh import record_night, write_site
from cloudir.tasks.step import is_recorded


@flow(flow_run_name=lambda: f"refresh of {flow_run.scheduled_start_time:%Y-%m-%d %H:%M}")
@forms.answered
def refresh() -> list[Problem] | State[Any]:
    """Crawl, forecast, evaluate and publish."""
    if forms.is_deployed() and _is_superseded() and not _is_retried():
        return Cancelled(name="Skipped", message="A refresh has run since this one was due.")
    return run_unattended("refresh", _refresh)


def _refresh(settings: Settings) -> list[Problem]:
    started_at = datetime.now(UTC)
    problems = attempt(crawl)
    if settings.evaluation.forecasts:  # first in the budget, since they cannot be bought later
        problems += attempt(forecast)
    problems += attempt(evaluate)
    if settings.scoring.judge_nightly:
        [has_forecasts] = Store(settings.home).values("forecasts.any_resolved")
        for release in [FORECASTS] * has_forecasts + [LIVE]:  # they are few, so they come first
            problems += attempt(score_answers, ItemFilter(release), settings.scoring.judge)
    if not (failures := attempt(write_site, settings)):
        results.info("The site is in %s", settings.home / "site")
    problems += failures
    if is_recorded():
        problems += attempt(write_artifacts, settings, problems)
    return problems + attempt(record_night, settings, started_at, problems)


def _is_superseded() -> bool:
    """Downtime leaves several late runs. Once one has refreshed, the others need not."""
    try:
        last = Store(home_folder()).values("refreshes.last_started")[0]
    except (CloudirError, OSError):
        return False  # the steps meet the same error, and report it
    return last is not None and last > flow_run.scheduled_start_time


def _is_retried() -> bool:
    """Retry keeps a run's scheduled time. Its count of runs stays 0 if it crashed on starting."""
    with get_client(sync_client=True) as client:
        return any(state.is_final() for state in client.read_flow_run_states(flow_run.id))
