"""Summarise a refresh as artifacts in the Prefect UI, leaving out private sources' text."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from prefect.artifacts import create_markdown_artifact

from cloudir.errors import Problem
from cloudir.publishing.changes import latest_moves
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.tasks.step import step

_Rows = Sequence[Mapping[str, Any]]
_HEADINGS = {"of": "Source or step", "top1": "Score", "top1_before": "Score before"}
_ADDRESS = re.compile(r"://|www\.|@")
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


@step("write artifacts")
def write_artifacts(settings: Settings, problems: Sequence[Problem]) -> None:
    """They cover all since the last refresh ended, so also on-demand runs and killed ones."""
    store = Store(settings.home)
    with store.transaction() as session:
        [since] = session.values("refreshes.last_finished")
        counts = session.rows("refreshes.incident_counts", since=since)
        newest = session.rows("refreshes.new_incidents", since=since)
        quarantine, queue = session.rows("refreshes.quarantine"), session.rows("refreshes.queue")
        cost = session.rows("refreshes.cost", since=since)
    moves, failures = latest_moves(store), sum(problem.failed for problem in problems)
    findings = _problem_rows([problem for problem in problems if problem.kind == "validation"])
    new, revised = _total(counts, "new incidents"), _total(counts, "revised")
    quarantined = _total(quarantine, "quarantined")

    headline = f"Failures: {failures}. Warnings: {len(problems) - failures}."
    _create_artifact("problems", headline, _problem_rows(problems))
    _create_artifact(
        "what-was-new", f"New incidents: {new:,}. Revised: {revised:,}.", counts, newest
    )
    headline = f"Findings: {len(findings)}. In quarantine: {quarantined:,}."
    _create_artifact("validation", headline, findings, quarantine)
    _create_artifact("annotation-queue", f"Waiting: {_total(queue, 'waiting'):,}.", queue)
    _create_artifact("cost", f"Spent: ${_total(cost, 'dollars'):.2f}.", cost)
    _create_artifact("leaderboard-changes", f"Rows that moved: {len(moves)}.", moves)


def _create_artifact(key: str, headline: str, *tables: _Rows) -> None:
    """The headline is what the run's page shows before the artifact is opened."""
    text = "\n\n".join([headline, *(_table(rows) for rows in tables if rows)])
    create_markdown_artifact(text, key=key, description=headline)


def _total(rows: _Rows, column: str) -> Any:
    return sum(row[column] for row in rows)


def _problem_rows(problems: Sequence[Problem]) -> _Rows:
    return [
        {
            "level": "failure" if each.failed else "warning",
            "of": each.subject,
            "cause": each.message,
        }
        for each in problems
    ]


def _table(rows: _Rows) -> str:
    headings = [_HEADINGS.get(name, name.replace("_", " ").capitalize()) for name in rows[0]]
    header, *body = (
        " | ".join(map(_cell, line)) for line in [headings, *(r.values() for r in rows)]
    )
    return "\n".join(f"| {line} |" for line in [header, " | ".join(["---"] * len(rows[0])), *body])


def _cell(value: object) -> str:
    text = f"{value:.2f}" if isinstance(value, float) else "" if value is None else str(value)
    return " ".join(map(_escape, text.split()))


def _escape(word: str) -> str:
    """Escaped punctuation cannot format. An address would still become a link, except as code."""
    if _ADDRESS.search(word):
        return f"`{re.sub('[`|]', '', word)}`"
    return _PUNCTUATION.sub(r"\\\g<0>", word)
