"""From incidents that are not yet explained to sealed forecasts, and from those to scores."""

from dataclasses import replace

from prefect import flow

from cloudir.errors import PartlyFailedError, Problem, raise_if_failed
from cloudir.evaluation import forecasts
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.flows import forms
from cloudir.flows.asking import ask_models
from cloudir.flows.crawl import crawl
from cloudir.flows.evaluate import score_answers
from cloudir.flows.outcome import attempt, exclusive, named_after, problems_of
from cloudir.flows.run_log import results
from cloudir.records import FORECASTS
from cloudir.scoring.scorer import JUDGE
from cloudir.settings import Settings, load_settings
from cloudir.store.files import BusyError
from cloudir.store.live import Store
from cloudir.tasks.forecast import check_chain, resolve_forecasts, seal_forecasts
from cloudir.tasks.predict import Asking
from cloudir.tasks.step import is_recorded, runnable
from cloudir.tasks.store import publish_snapshot

_NOT_SEALED = "Answers whose site was not read again wait to be sealed by a later run."


@flow(flow_run_name=named_after("models", "with every model"))
@forms.answered
def forecast(models: forms.Models = None) -> list[Problem]:
    """Ask about incidents that are not yet explained, seal the answers, and score earlier ones.

    Args:
        models: The models to ask, beside the baselines; those in the settings if left out.
    """
    settings = load_settings()
    with exclusive(settings, "forecast"):
        if problems := attempt(check_chain, settings):
            return raise_if_failed(problems)
        names = forecasts.models_to_ask(settings, models)
        problems += problems_of("run", "forecast", _ask, settings, names)
        if sources := forecasts.sources_to_read(settings):
            read_since = Store(settings.home).advance()
            problems += _read_again(sources)
            problems += attempt(seal_forecasts, settings, read_since)
        problems += attempt(resolve_forecasts, settings)
        if Store(settings.home).values("forecasts.any_resolved")[0]:
            problems += attempt(score_answers, ItemFilter(FORECASTS))
            if settings.scoring.rank_by == JUDGE and settings.scoring.judge:
                problems += attempt(score_answers, ItemFilter(FORECASTS), settings.scoring.judge)
        else:
            problems += attempt(publish_snapshot, settings)
        if is_recorded():
            _log_totals(Store(settings.home))
        return raise_if_failed(problems)


def _ask(settings: Settings, names: list[str]) -> list[Problem]:
    """If no input can be made, as with no download, earlier answers must still be sealed."""
    return ask_models(Asking(forecasts.ForecastPlanner(settings)), names)


def _log_totals(store: Store) -> None:
    if not (rows := store.rows("forecasts.totals")):
        results.info("There is no forecast: no recent incident awaits its explanation.")
    for row in rows:
        model, task = row.pop("model"), row.pop("task").replace("_", " ")
        counts = ", ".join(f"{count:,} {state}" for state, count in row.items() if count)
        results.info("Forecasts of %s, on the %s: %s.", model, task, counts)


def _read_again(sources: list[str]) -> list[Problem]:
    """The crawl's failures as warnings, under their own names so that each gives one alert."""
    try:
        runnable(crawl)(sources)
    except BusyError as error:
        return [Problem("run", "forecast", f"{error} {_NOT_SEALED}", failed=False)]
    except PartlyFailedError as error:
        failures = [each for each in error.problems if each.failed]
        return [replace(p, message=f"{p.message} {_NOT_SEALED}", failed=False) for p in failures]
    return []
