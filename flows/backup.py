"""The nightly backup."""

from prefect import flow

from cloudir.errors import Problem
from cloudir.flows import forms
from cloudir.flows.outcome import attempt, run_unattended
from cloudir.tasks.store import back_up_store


@flow(flow_run_name="backup")
@forms.answered
def backup() -> list[Problem]:
    """Copy the store, verify the copy, and remove the backups of older nights."""
    return run_unattended("backup", lambda settings: attempt(back_up_store, settings))
