"""The state of each job, source and model, from the stored outcomes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from cloudir.errors import BadInputError, Problem, StoreError
from cloudir.settings import FILE_NAME, Settings
from cloudir.settings.models import EVIDENCE_BASELINES
from cloudir.store.files import JOBS, SNAPSHOT_NAME, check_nothing_is_lost, check_space
from cloudir.store.health import UNATTENDED, Health, read_health, unnoticed_kills
from cloudir.store.session import Session
from cloudir.store.snapshot import reading

_ON_DEMAND = [job for job in JOBS if job not in UNATTENDED]
_ALARMING = (*UNATTENDED, "store", "alerts")
_SOURCE_KINDS, _MODEL_KINDS = ("source", "stale"), ("model", "budget")


@dataclass(frozen=True)
class Status:
    part: str
    name: str
    state: str
    detail: str

    @property
    def is_alarm(self) -> bool:
        return self.part in _ALARMING and self.state in ("failing", "overdue")


def statuses(settings: Settings) -> list[Status]:
    home = settings.home
    is_known = any((home / name).exists() for name in (FILE_NAME, "store", SNAPSHOT_NAME))
    if not is_known and (not home.exists() or any(home.iterdir())):
        raise BadInputError(f"No home here: {home}. Correct CLOUDIR_HOME, or run cloudir init.")
    health = read_health(home)
    with reading(home) as session:
        return [
            _refresh(settings, health, session),
            *_other_jobs(settings, health),
            *_sources(settings, health, session),
            _queue(health, session),
            *_models(settings, health, session),
            *(Status("batch", state="open", **row) for row in session.rows("status.batches")),
        ]


def source_state(health: Health, stored: dict[str, Any]) -> str:
    """For a row of `source_health`, which knows nothing of a crawl that broke off."""
    has_failed = any(each.failed for each in _about(health, stored["source"], _SOURCE_KINDS))
    return "failing" if has_failed and stored["state"] != "moved" else str(stored["state"])


def _refresh(settings: Settings, health: Health, session: Session) -> Status:
    [nights] = session.rows("status.refreshes", overdue_hours=settings.operations.overdue_hours)
    problems = unnoticed_kills(settings.home, "refresh") + health.problems("refresh")
    if nights["is_overdue"]:
        state = "overdue"
    elif nights["last_failures"] or any(each.failed for each in problems):
        state = "failing"
    else:
        state = "waiting" if nights["last_failures"] is None else "ok"
    return Status("refresh", "nightly", state, _detail(nights["detail"], problems))


def _other_jobs(settings: Settings, health: Health) -> Iterator[Status]:
    """Only those that need attention. A source's or a model's problem is in its own row."""
    try:
        check_nothing_is_lost(settings.home)
        check_space(settings.home)
    except StoreError as error:
        yield Status("store", "files", "failing", str(error))
    for job in ("backup", "serve", *_ON_DEMAND):
        problems = unnoticed_kills(settings.home, job) + [
            each for each in health.problems(job) if each.kind not in _SOURCE_KINDS + _MODEL_KINDS
        ]
        if any(each.failed for each in problems):
            yield Status(job, "last run", "failing", _detail("", problems))
    for channel, undelivered in health.undelivered.items():
        yield Status("alerts", channel, "failing", undelivered.reason)


def _sources(settings: Settings, health: Health, session: Session) -> Iterator[Status]:
    for row in session.rows("status.sources"):
        name, state = row["source"], source_state(health, row)
        unstored = _about(health, name, _SOURCE_KINDS) if state != row["state"] else []
        if name in settings.sources and not settings.sources[name].enabled:
            state = "off"
        yield Status("source", name, state, _detail(row["detail"], unstored))


def _queue(health: Health, session: Session) -> Status:
    problems = health.outcomes.get("crawl", {}).get("make items", [])
    return Status("queue", "annotation", _state(problems), session.values("status.queue")[0])


def _models(settings: Settings, health: Health, session: Session) -> Iterator[Status]:
    answered = {row["model"]: row["detail"] for row in session.rows("status.models")}
    for name in sorted({*answered, *settings.models}):
        problems = _about(health, name, _MODEL_KINDS) if name in settings.models else []
        if problems or name in answered:
            state = "off" if _is_off(settings, name) else _state(problems)
            yield Status("model", name, state, _detail(answered.get(name, ""), problems))


def _is_off(settings: Settings, name: str) -> bool:
    """The judge, the labeller and some baselines are asked without being enabled."""
    used = settings.scoring.judge, settings.labelling.labeller, *EVIDENCE_BASELINES
    return name in settings.models and not settings.models[name].enabled and name not in used


def _about(health: Health, subject: str, kinds: Sequence[str]) -> list[Problem]:
    return [p for p in health.problems(*_ON_DEMAND) if p.subject == subject and p.kind in kinds]


def _state(problems: Sequence[Problem]) -> str:
    return "failing" if any(each.failed for each in problems) else "warning" if problems else "ok"


def _detail(figures: str, problems: Sequence[Problem]) -> str:
    worst_first = sorted(problems, key=lambda each: not each.failed)
    return "; ".join(filter(None, [figures, *map(str, worst_first)]))
