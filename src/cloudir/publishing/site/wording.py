"""What the site calls things, and what it says that they mean."""

from cloudir.records import ALL, VERDICT_NAMES
from cloudir.scoring.metrics import DECLARED

# A choice among the sources. No source can have a name with a space.
BALANCED = "all, balanced"
SCOPES = {ALL: "All vendors", BALANCED: "All vendors, weighed equally"}

SECTIONS = {
    "index": "Leaderboard",
    "forecasts": "Forecasts",
    "trends": "Trends",
    "incidents": "Incidents",
    "changes": "Changes",
    "dataset": "Dataset",
    "releases": "Releases",
    "sources": "Sources",
    "method": "Method",
}

_LABELS: dict[str, str] = {
    "root_cause": "Root cause",
    "mitigation": "Mitigation",
    "zero-shot": "No examples",
    "icl": "With examples",
    "evidence": "With the evidence",
    "agent": "As an agent",
    **{name: metric.label for name, metric in DECLARED.items()},
    **{str(verdict): name for verdict, name in VERDICT_NAMES.items()},
}

QUESTIONS = {"root_cause": "Why did it happen?", "mitigation": "What fixed it?"}
ASKED_FOR = {"root_cause": "the cause", "mitigation": "the fix"}

MODES = {
    "zero-shot": "Asked with no examples (zero-shot)",
    "icl": "Asked after seeing similar solved incidents (in-context learning, icl)",
    "evidence": "Given all that the investigation found (evidence)",
    "agent": "Allowed a few steps to look things up (agent)",
}

BASELINES = {
    "constant": "always gives the same stock answer",
    "copy-input": "repeats the symptoms",
    "nearest-incident": "copies the answer of a similar incident",
}
EVIDENCE_BASELINES = {
    "copy-findings": "repeats what the engineers saw",
    "last-change": "blames the last change",
}

TIERS = {
    "auto": "automatically",
    "model": "by a language model",
    "single": "by one person",
    "consensus": "by people who agreed",
}

SPLITS = {
    "test": "It is in the test split, so it is never shown to a model as an example.",
    "pool": "It is in the pool, so it may be shown to a model as an example for other incidents.",
}

# The stages at which an incident can stop, in the order of the pipeline.
STAGES = {
    "quarantined": "Failed a check of the data",
    "maintenance": "Planned maintenance",
    "open": "Not over yet",
    "duplicate": "A second post on the same outage",
    "not_english": "Not in English",
    "no_answer": "Gives neither a cause nor a fix",
    "held": "Held back for people to check",
    "excluded": "Excluded by a person",
    "included": "In the benchmark",
}

# A source's state, and the tone of its tag.
STATES = {
    "ok": ("OK", "good"),
    "failing": ("Failing", "bad"),
    "moved": ("Moved", "bad"),
    "stale": ("Stale", "unsure"),
    "disabled": ("Disabled", ""),
}

# The lists of forecasts, each with what its tile and its pages say.
FORECAST_LISTS = {
    "resolved": "the vendor has explained",
    "open": "no explanation yet",
    "uncounted": "sealed too late, repeated, or given away",
    "expired": "no explanation within 60 days",
}
UNCOUNTED_FORECASTS = {
    "late": "Not counted: the vendor's explanation came first",
    "void": "Not counted: the question gave the answer away, or was a repeat",
}


def label(name: str) -> str:
    return _LABELS.get(name, name.replace("_", " "))
