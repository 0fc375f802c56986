"""Tell the night's story in the Prefect UI. A private source's text stays out of it."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime

from prefect.artifacts import create_markdown_artifact

from cloudir.errors import Problem
from cloudir.publishing.changes import since_last_night
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.tasks.step import step

_Rows = Sequence[Mapping[str, object]]


@step("tell the night's story")
def tell_story(settings: Settings, since: datetime, problems: Sequence[Problem]) -> None:
    store = Store(settings.home)
    with store.transaction() as session:
        arrivals = session.rows("nights.arrivals", since=since)
        newest = session.rows("nights.new_incidents", since=since)
        quarantine, queue = session.rows("nights.quarantine"), session.rows("nights.queue")
        cost = session.rows("nights.cost", since=since)
    faults = [problem for problem in problems if problem.kind == "validation"]
    chapters = {
        "problems": [_table(_problem_rows(problems), "Nothing went wrong.")],
        "what-was-new": [_table(arrivals, "No source has any incident."), _table(newest, "")],
        "validation": [
            _table(_problem_rows(faults), "Nothing failed validation tonight."),
            _table(quarantine, "Nothing is in quarantine."),
        ],
        "annotation-queue": [_table(queue, "Nothing waits for annotation.")],
        "cost": [_table(cost, "No model was paid tonight.")],
        "leaderboard-changes": [_table(since_last_night(store), "The leaderboard did not move.")],
    }
    for key, tables in chapters.items():
        create_markdown_artifact("\n\n".join(tables), key=key)


def _problem_rows(problems: Sequence[Problem]) -> _Rows:
    return [
        {
            "level": "failure" if each.failed else "warning",
            "of": each.subject,
            "cause": each.message,
        }
        for each in problems
    ]


def _table(rows: _Rows, if_empty: str) -> str:
    if not rows:
        return if_empty
    header, *body = (
        " | ".join(map(_cell, line)) for line in [rows[0], *(r.values() for r in rows)]
    )
    return "\n".join(f"| {line} |" for line in [header, " | ".join(["---"] * len(rows[0])), *body])


def _cell(value: object) -> str:
    """Markdown shows any escaped punctuation as itself, so a title cannot link or format."""
    text = f"{value:.2f}" if isinstance(value, float) else "" if value is None else str(value)
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))
