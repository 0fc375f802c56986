"""Answers that need no language model: the floor that a score must be read against."""

from cloudir.labelling.sentences import sentences_of
from cloudir.records import Task

_ANSWERS = 5

CONSTANT: dict[Task, tuple[str, ...]] = {
    "root_cause": (
        "The issue was caused by a configuration change that resulted in errors in the service.",
        "This was due to an increase in load on the database, which caused requests to time out.",
        "A recent deployment introduced a bug that caused requests to fail.",
        "The root cause was a failure of the network infrastructure in the region.",
        "This was caused by an issue with an upstream provider that the service depends on.",
    ),
    "mitigation": (
        "We mitigated the incident by rolling back the change to the service.",
        "Engineers increased the capacity of the service to handle the load.",
        "Traffic was routed away from the affected infrastructure to healthy instances.",
        "The affected services were restarted, and the service recovered.",
        "The issue was resolved by deploying a fix to the configuration.",
    ),
}


def copies(text: str) -> tuple[str, ...]:
    """Five different parts of an input: all of it, its sentences, then ever shorter runs."""
    words = text.split()
    parts = [" ".join(part.split()) for part in (text, *sentences_of(text))]
    for dropped in range(1, min(len(words), _ANSWERS)):
        length = max(1, len(words) - dropped * max(1, len(words) // _ANSWERS))
        parts += [" ".join(words[:length]), " ".join(words[-length:])]
    return tuple(dict.fromkeys(parts))[:_ANSWERS]
