"""Tell the operator of each new problem once, through Prefect's notification blocks."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from prefect.blocks.core import Block
from prefect.blocks.notifications import (
    CustomWebhookNotificationBlock,
    MicrosoftTeamsWebhook,
    SlackWebhook,
)

from cloudir.atomic import write_atomically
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
    """Pass all of the job's current problems: one that ends and returns is sent again."""
    causes = defaultdict(list)
    for problem in problems:
        causes[_HEADLINES[problem.kind].format(problem.subject)].append(problem.message)
    # A file, not the store: alerts must also work when the store cannot be opened.
    path = settings.home / "store" / f"{job}.alerts.json"
    sent = json.loads(path.read_bytes()) if path.exists() else {}
    undelivered = []
    for channel, make_block in _channels(settings.alerts).items():
        sent[channel] = [headline for headline in sent.get(channel, []) if headline in causes]
        try:
            for headline in [each for each in causes if each not in sent[channel]]:
                _notify(make_block(), headline, "\n".join(causes[headline]))
                sent[channel].append(headline)
        except Exception as error:
            # Only its type, since the error's text holds the secret address.
            message = f"The alert was not delivered ({type(error).__name__}). Check [alerts]."
            undelivered.append(Problem("run", channel, message, failed=False))
    write_atomically(path, json.dumps(sent).encode())
    return undelivered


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
