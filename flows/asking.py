"""Ask the models a set of items: the current ones, a release's, or the open forecasts."""

import time
from collections.abc import Callable, Sequence
from concurrent import futures
from contextvars import copy_context
from dataclasses import replace
from functools import partial

from cloudir.errors import Problem
from cloudir.evaluation.selection import missing_baselines
from cloudir.flows.outcome import problems_of
from cloudir.tasks.predict import Asking, plan_requests, predict

# Other work takes processor time from the calls, so it is done once for models that end together.
_SECONDS_BETWEEN_LOOKS, _SECONDS_BETWEEN_OTHER_WORK = 15, 600


def ask_models(
    asking: Asking,
    names: Sequence[str] | None,
    meanwhile: Callable[[Sequence[str]], None] = lambda running: None,
) -> list[Problem]:
    """The baselines, then the other models side by side. No `names` means those in the settings.

    While slower models go on, `meanwhile` is called now and then with their names.
    """
    named = asking.sender.settings.chosen_models(names)
    problems = ask_baselines(asking, names)
    if others := [name for name in named if named[name].backend != "baseline"]:
        problems += side_by_side(asking, others, meanwhile)
    return problems


def ask_baselines(asking: Asking, names: Sequence[str] | None) -> list[Problem]:
    """Those among the `names`, and those that the others are to be read against."""
    asking.sender.stop.clear()
    settings = asking.sender.settings
    named = settings.chosen_models(names)
    baselines = [name for name in named if named[name].backend == "baseline"]
    problems = [p for name in baselines for p in problems_of("model", name, predict, asking, name)]
    for name, limit in missing_baselines(settings, names, asking.planner.chosen.mode).items():
        # Nobody named this baseline, so its failure is only a warning.
        failures = problems_of("model", name, predict, asking, name, limit)
        problems += [replace(each, failed=False) for each in failures]
    return problems


def side_by_side(
    asking: Asking,
    names: Sequence[str],
    meanwhile: Callable[[Sequence[str]], None],
    often: Callable[[Sequence[str]], None] | None = None,
) -> list[Problem]:
    """`often` is called as `meanwhile` is, but every few seconds."""
    asking.sender.stop.clear()
    plan_requests(asking, names)
    with futures.ThreadPoolExecutor(len(names)) as threads:
        try:
            runs = {
                threads.submit(copy_context().run, partial(predict, asking, name)): name
                for name in names
            }
            running, worked_at = len(runs), time.monotonic()
            pause = 1 if often else _SECONDS_BETWEEN_LOOKS
            while rest := futures.wait(runs, pause).not_done:
                if often:
                    often([runs[each] for each in rest])
                    pause = min(pause + 1, _SECONDS_BETWEEN_LOOKS)
                if (
                    len(rest) < running
                    or time.monotonic() - worked_at > _SECONDS_BETWEEN_OTHER_WORK
                ):
                    meanwhile([runs[each] for each in rest])
                    running, worked_at = len(rest), time.monotonic()
        finally:
            asking.sender.stop.set()  # Ctrl-C and a cancellation reach only this thread
    return [each for run, name in runs.items() for each in problems_of("model", name, run.result)]
