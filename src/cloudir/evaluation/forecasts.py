"""Forecasts: questions whose reference has not come yet, and what they count for once it has."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from cloudir.evaluation.item_filter import ItemFilter
from cloudir.evaluation.questions import Plan, Planner
from cloudir.evaluation.selection import first_of_each_board
from cloudir.labelling import default_labeller
from cloudir.labelling.leaks import TOO_LITTLE, TOO_MUCH, gives_away
from cloudir.records import FORECASTS, Item, Mode, content_hash, text_hash
from cloudir.settings import Settings
from cloudir.settings.models import EVIDENCE_BASELINES
from cloudir.store.appends import append_item_versions
from cloudir.store.live import Store
from cloudir.text.rouge_l import tokens

# An incident is asked about for this long after its end.
_OPEN_DAYS = 30
# A source is skipped if it explained less than this share of the events of the year before that.
_LEAST_SHARE_EXPLAINED, _FEWEST_EVENTS = 0.05, 20
# A report holds a reference if it has this share of its runs of three words.
_SHARE_STATED = 0.5
# One setup for ever, so that no setting hides a forecast.
SETUP = "forecast"


def models_to_ask(settings: Settings, names: Sequence[str] | None) -> list[str]:
    """The baselines answer beside any named model, since they cannot fill in the past either."""
    chosen = {n: m for n, m in settings.chosen_models().items() if m.backend == "baseline"}
    chosen |= settings.chosen_models(names)
    return [
        name
        for name, model in chosen.items()
        if not model.is_retired and model.model not in EVIDENCE_BASELINES
    ]


def sources_to_read(settings: Settings) -> list[str]:
    """Those with an answer that waits for its page to be read again."""
    waiting = Store(settings.home).values("forecasts.waiting_sources")
    return [name for name in settings.chosen_sources() if name in waiting]


def open_items(settings: Settings) -> list[Item]:
    """What may be asked now, newest first. An input is stored when it is first made, and stays."""
    store, labeller = Store(settings.home), f"forecast/{default_labeller.VERSION}"
    rows = store.rows(
        "forecasts.unexplained",
        labeller=labeller,
        sources=list(settings.chosen_sources()),
        days=_OPEN_DAYS,
        least_share=_LEAST_SHARE_EXPLAINED,
        fewest_events=_FEWEST_EVENTS,
    )
    items, inputs, declined = [], [], []
    for row in rows:
        report, today, post = row.pop("report"), row.pop("today"), row.pop("post")
        if text := row.pop("input") or default_labeller.symptoms_of(report):
            items.append(
                Item(**row, input=text, reference="", version="", private=False, split="test")
            )
            key = {name: row[name] for name in ("item_id", "source", "incident_id", "task")}
            inputs.append(key | {"input": text, "input_hash": text_hash(text), "made_on": today})
        else:  # noted, or every night would load the encoder for it
            declined.append(post | {"labeller": labeller, "reason": TOO_LITTLE})
    with store.transaction() as session:
        session.append("forecast_inputs", inputs)
        session.append("declined_reports", declined)
    return items


class ForecastPlanner(Planner):
    """Plans the open forecasts, zero-shot. A model answers each once, even if it is changed."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, ItemFilter(mode="zero-shot"))
        self._items = open_items(settings)

    def plan(self, name: str, limit: int | None = None) -> Plan:
        plan = super().plan(name, limit)
        asked = [replace(q, request=replace(q.request, purpose="forecast")) for q in plan.questions]
        return Plan(name, plan.model, FORECASTS, SETUP, asked, plan.withheld)

    def _to_ask(self, name: str, limit: int | None) -> list[tuple[Item, Mode]]:
        answered = set(self._store.values("forecasts.answered", model=name))
        newest = first_of_each_board(self._items, limit)
        return [(item, "zero-shot") for item in newest if item.item_id not in answered]

    def record(self, plan: Plan) -> None:
        """In force at once, so that a run which is killed hides no answer that gets a seal."""
        super().record(plan)
        self._store.append("setups", [plan.key] if plan.questions else [])


def resolve(store: Store) -> int:
    """Give each forecast its event's reference as it stands now, and count those that changed."""
    resolutions, versions = [], []
    for row in store.rows("forecasts.to_resolve", about_input=[TOO_LITTLE, TOO_MUCH]):
        found = _resolution(row)
        if found != row["stored"]:
            kept = {
                name: row[name] for name in ("item_id", "resolved_at", "failure_type", "started_at")
            }
            resolutions.append(kept | found)
            if found["version"]:
                versions.append((row["input"], row["reference"]))
    with store.transaction() as session:
        append_item_versions(session, versions)
        session.append("resolutions", resolutions)
    return len(resolutions)


def _resolution(row: dict[str, Any]) -> dict[str, Any]:
    if not (reference := row["reference"]):
        return {"version": None, "is_void": False, "unstated_in": [], "tier": None}

    def has_it(report: str) -> bool:
        """A reference in its author's own words is known by the passage that it rests on."""
        return any(states(report, text) for text in (reference, row["passage"]) if text)

    was_explained = any(map(has_it, row["other_reports"]))
    unstated = [report for report in row["read_reports"] if not has_it(report)]
    return {
        "version": content_hash(row["input"], reference),
        "is_void": row["is_second"] or was_explained or gives_away(row["input"], reference),
        "unstated_in": sorted(hashlib.sha256(report.encode()).hexdigest() for report in unstated),
        "tier": row["tier"],
    }


def states(report: str, reference: str) -> bool:
    """By runs of words, since a reference may be shortened or corrected."""
    words, said = tokens(reference), tokens(report)
    length = min(3, len(words))
    wanted, held = (
        set(zip(*(each[n:] for n in range(length)), strict=False)) for each in (words, said)
    )
    return len(wanted & held) >= _SHARE_STATED * len(wanted)
