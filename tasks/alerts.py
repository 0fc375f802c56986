"""Tell the operator of each new problem once, through Prefect's notification blocks."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from prefect.blocks.core import Block
from prefect.blocks.notifications import (
    CustomWebhookNotificationBlock,
    MicrosoftTeamsWebhook,
    SlackWebhook,
)

from cloudir.errors import Problem, ProblemKind
from cloudir.settings import Settings
from cloudir.settings.operations import AlertSettings
from cloudir.tasks.step import step

_HEADLINES: dict[ProblemKind, str] = {
    "source": "the source {} is failing",
    "stale": "the source {} is stale",
    "validation": "validation found fault with {}",
    "model": "the model {} needs attention",
    "budget": "the budget ran out for {}",
    "run": "the step '{}' failed",
}
_LONGEST_BODY = 1500


@step("send alerts")
def send_alerts(settings: Settings, job: str, problems: Sequence[Problem]) -> list[Problem]:
    """`problems` are all that the job has now. One that goes and comes back is news again."""
    causes = defaultdict(list)
    for problem in problems:
        causes[_HEADLINES[problem.kind].format(problem.subject)].append(problem.message)
    # A file, not the store: a store that cannot be opened is just what must be reported.
    record = settings.home / "store" / f"{job}.alerts.json"
    told, undelivered = _read(record), []
    for channel, make_block in _channels(settings.alerts).items():
        told[channel] = [headline for headline in told.get(channel, []) if headline in causes]
        try:
            for headline in [each for each in causes if each not in told[channel]]:
                _notify(make_block(), headline, "\n".join(causes[headline]))
                told[channel].append(headline)
        except Exception as error:
            # Only its type, since the error's text holds the secret address.
            message = f"It took no alert ({type(error).__name__}). Check it under [alerts]."
            undelivered.append(Problem("run", channel, message, failed=False))
    draft = record.with_suffix(".draft")
    draft.write_text(json.dumps(told), encoding="utf-8")
    draft.replace(record)
    return undelivered


def _read(record: Path) -> dict[str, list[str]]:
    return dict(json.loads(record.read_bytes())) if record.exists() else {}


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
