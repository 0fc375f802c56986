"""Tell the operator of each new problem once, through Prefect's notification blocks."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from prefect.blocks.core import Block
from prefect.blocks.notifications import (
    CustomWebhookNotificationBlock,
    MicrosoftTeamsWebhook,
    SlackWebhook,
)
from pydantic import SecretStr

from cloudir.atomic import write_atomically
from cloudir.errors import BadInputError, Problem, ProblemKind, StoreError, describe
from cloudir.settings import Settings, home_folder, load_settings
from cloudir.settings.operations import AlertSettings
from cloudir.store.files import check_space
from cloudir.store.health import (
    UNATTENDED,
    WHOLE_RUN,
    Undelivered,
    changing_health,
    record_outcomes,
)
from cloudir.tasks.step import step

_HEADLINES: dict[ProblemKind, str] = {
    "source": "the source {} is failing",
    "stale": "the source {} is stale",
    "validation": "validation found fault with {}",
    "model": "the model {} needs attention",
    "budget": "the budget ran out for {}",
    "run": "the step '{}' failed",
    "stopped": "runs are stopped by a fault in the {}",
    "killed": "the {} was killed",
}
_LONGEST_BODY = 1500
_LAST_GOOD_SETTINGS = "store/alert-settings.json"


def remember_channels(settings: Settings) -> None:
    """Keep `[alerts]`, to tell of a later mistake that makes the settings unreadable."""
    text = json.dumps(settings.alerts.model_dump(), default=SecretStr.get_secret_value)
    with suppress(OSError):
        write_atomically(settings.home / _LAST_GOOD_SETTINGS, text.encode(), is_private=True)


def report_stop(job: str, error: Exception) -> list[Problem]:
    """Record and send what kept an unattended job from reaching its end."""
    home = home_folder()
    problem = Problem("run", job, describe(error))
    if isinstance(error, StoreError):
        problem = Problem("stopped", "store", str(error))
    try:
        load_settings()
        check_space(home)  # a full disk can show as any error
    except StoreError as cause:
        problem = Problem("stopped", "store", str(cause))
    except (BadInputError, OSError) as cause:
        problem = Problem("stopped", "settings", describe(cause))
    record_outcomes(home, job, {WHOLE_RUN: [problem]})
    return [problem, *send_alerts.fn(home, [problem])]


@step("send alerts")
def send_alerts(home: Path, problems: Sequence[Problem]) -> list[Problem]:
    """Send those that are new. One is new again after no unattended job has had it."""
    with changing_health(home) as health:
        current = set(map(_headline, [*problems, *health.problems(*UNATTENDED)]))
        earlier, health.undelivered = health.undelivered, {}
        for channel, make_block in _channels(_alert_settings(home)).items():
            sent = health.sent[channel] = [h for h in health.sent.get(channel, []) if h in current]
            due = [*(earlier[channel].kills if channel in earlier else ()), *problems]
            try:
                for headline, text in _alerts(due).items():
                    if headline not in sent:
                        _notify(make_block(), headline, text)
                        sent.append(headline)
            except Exception as error:
                # Only its type, since the error's text holds the secret address.
                reason = f"The alert was not delivered ({type(error).__name__}). Check [alerts]."
                kills = [p for p in due if p.kind == "killed" and _headline(p) not in sent]
                health.undelivered[channel] = Undelivered(reason=reason, kills=kills)
    return [Problem("run", name, u.reason, failed=False) for name, u in health.undelivered.items()]


def _alerts(problems: Sequence[Problem]) -> dict[str, str]:
    """The text under each headline."""
    causes = defaultdict(list)
    for problem in dict.fromkeys(problems):
        causes[_headline(problem)].append(problem.message)
    return {headline: "\n".join(messages) for headline, messages in causes.items()}


def _headline(problem: Problem) -> str:
    return _HEADLINES[problem.kind].format(problem.subject)


def _alert_settings(home: Path) -> AlertSettings:
    with suppress(BadInputError, OSError):
        return load_settings().alerts
    with suppress(OSError, ValueError):
        last_good = json.loads((home / _LAST_GOOD_SETTINGS).read_bytes())
        return AlertSettings(**{name: value for name, value in last_good.items() if value})
    return AlertSettings()


def _channels(alerts: AlertSettings) -> dict[str, Callable[[], Any]]:
    channels: dict[str, Callable[[], Any]] = {
        name: partial(Block.load, name) for name in alerts.blocks
    }
    if alerts.slack:
        channels["slack"] = partial(SlackWebhook, url=alerts.slack)
    if alerts.teams:
        channels["teams"] = partial(MicrosoftTeamsWebhook, url=alerts.teams)
    if alerts.webhook:
        channels["webhook"] = partial(
            CustomWebhookNotificationBlock,
            name="cloudir",
            url=alerts.webhook.get_secret_value(),
            json_data={"subject": "{{subject}}", "text": "{{body}}"},
        )
    return channels


def _notify(block: Any, headline: str, body: str) -> None:
    with block.raise_on_failure():
        block.notify(body[:_LONGEST_BODY], subject=f"CloudIR Live: {headline}")
