"""The frozen records that pass between steps."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Self, TypeVar, get_args

Task = Literal["root_cause", "mitigation"]
Breakdown = Literal["source", "cutoff", "month", "failure-type"]
Mode = Literal["zero-shot", "icl", "evidence", "agent"]
Split = Literal["pool", "test"]
Tier = Literal["auto", "model", "single", "consensus"]
Field = Literal[
    "summary", "impact", "root_cause", "mitigation", "prevention", "diagnosis", "workaround"
]
Topic = Literal["changes", "alerts", "metrics", "logs", "dependencies", "attempts"]
FailureType = Literal[
    "configuration",
    "dependency",
    "cascading_failure",
    "resource_exhaustion",
    "software_bug",
    "infrastructure",
    "other",
]
Verdict = Literal[
    "correct_precise",
    "correct_imprecise",
    "correct_hallucinated",
    "hallucination",
    "reasoning_error",
    "restates_symptoms",
    "no_answer",
]

TASKS: tuple[Task, ...] = get_args(Task)
MODES: tuple[Mode, ...] = get_args(Mode)
# These are for cases with three findings or more, and run only when they are named.
EVIDENCE_MODES: tuple[Mode, ...] = ("evidence", "agent")
FIELDS: tuple[Field, ...] = get_args(Field)
TOPICS: tuple[Topic, ...] = get_args(Topic)
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)

VERDICT_NAMES: dict[Verdict, str] = {
    "correct_precise": "Correct: precise",
    "correct_imprecise": "Correct: vague",
    "correct_hallucinated": "Correct: with invented details",
    "hallucination": "Wrong: invented facts",
    "reasoning_error": "Wrong: faulty reasoning",
    "restates_symptoms": "Wrong: restates symptoms",
    "no_answer": "Wrong: no answer",
}

# The source that stands for every source that is not private.
ALL = "all"
# The `release` of work on the current data, as against a frozen release.
LIVE = ""
# The `release` of forecasts. No frozen release can have this name.
FORECASTS = "@forecasts"

_Result = TypeVar("_Result")
# How long work hands over its results as they come, without seeing the store.
Deliver = Callable[[Sequence[_Result]], None]


def text_hash(text: str) -> str:
    """The key of a text; `sha256(text)[:16]` in SQL."""
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def content_hash(*parts: object) -> str:
    """The key of values that JSON can hold, or whose `str` is stable."""
    return text_hash(json.dumps(parts, sort_keys=True, default=str))


@dataclass(frozen=True)
class Update:
    """One post on an incident; `start` and `end` bound its text in the report."""

    posted_at: datetime | None
    status: str
    start: int
    end: int


@dataclass(frozen=True)
class Incident:
    """The standard record of an incident, whatever the site.

    `report` is plain text: the title on the first line, then the updates, oldest first, each
    under a line with its time and status. A paragraph is a line, and a heading starts with "## ".
    """

    incident_id: str
    title: str
    url: str
    severity: str | None
    status: str
    started_at: datetime | None
    ended_at: datetime | None
    report: str
    updates: tuple[Update, ...]
    components: tuple[str, ...] = ()
    is_open: bool = False
    is_maintenance: bool = False
    has_final_report: bool = False


@dataclass(frozen=True)
class Span:
    """Code points of a report that belong to a field or a finding, or that give an answer away."""

    field: Field | Literal["finding", "leak"]
    start: int
    end: int


@dataclass(frozen=True)
class Finding:
    """What someone could have seen by looking during the incident."""

    topic: Topic
    text: str


@dataclass(frozen=True)
class Reference:
    """An author's answer to a task. An `objection` says why it gives no item.

    With a text, it is then held for people. With none, the author found no answer.
    """

    text: str
    objection: str | None = None

    @classmethod
    def missing(cls, task: Task, finder: str | None = None) -> Self:
        """A `finder` that may have overlooked an answer speaks only for itself."""
        is_cause = task == "root_cause"
        if finder:
            return cls("", f"{finder} found no specific {'cause' if is_cause else 'remedy'}.")
        lack = "names no specific cause" if is_cause else "does not say what was done"
        return cls("", f"The report {lack}.")

    @property
    def outcome(self) -> Literal["included", "held", "no_answer"]:
        return "no_answer" if not self.text else "held" if self.objection else "included"


@dataclass(frozen=True)
class Case:
    """The finished text of an incident's items. A part that is None is left to the next author."""

    symptoms: str | None = None
    findings: tuple[Finding, ...] | None = None
    root_cause: Reference | None = None
    mitigation: Reference | None = None
    failure_type: FailureType | None = None

    @property
    def references(self) -> dict[Task, Reference]:
        return {task: given for task in TASKS if (given := getattr(self, task))}


@dataclass(frozen=True)
class Label:
    """What one author made of one revision of a report: a case, and what that rests on.

    `texts` are the paper's fields, and `spans` their places in the report. `version` is that of
    the program or the prompts that wrote it, and empty for people. A label that `is_pinned` was
    asked for by name, so the nightly labeller does not write its report again.
    """

    source: str
    incident_id: str
    revision: int
    tier: Tier
    author: str
    case: Case
    texts: Mapping[Field, str]
    spans: tuple[Span, ...] = ()
    version: str = ""
    confidence: float | None = None
    excluded: str | None = None
    started_at: datetime | None = None
    ended_at: datetime | None = None
    is_pinned: bool = False
    is_released: bool = False  # its author read what would be held, and found it fit

    @property
    def label_id(self) -> str:
        return content_hash(*vars(self).values())


def texts_of(report: str, spans: Sequence[Span]) -> dict[Field, str]:
    """Each field's text: its spans, in the report's order."""
    ordered = sorted(spans, key=lambda span: span.start)
    parts = {
        field: [report[span.start : span.end] for span in ordered if span.field == field]
        for field in FIELDS
    }
    return {field: " ".join(texts) for field, texts in parts.items() if texts}


@dataclass(frozen=True)
class Item:
    """One question of the benchmark, with its answer."""

    item_id: str
    version: str
    source: str
    vendor: str
    private: bool
    incident_id: str
    task: Task
    input: str
    reference: str
    split: Split
    started_at: datetime | None
