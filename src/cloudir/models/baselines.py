"""Answers that need no language model: the floor that a score must be read against."""

from collections.abc import Sequence

from cloudir.labelling.sentences import sentences_of
from cloudir.records import Item, Task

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


def baseline_answers(name: str, item: Item, examples: Sequence[Item]) -> Sequence[str]:
    if name == "constant":
        return CONSTANT[item.task]
    if name == "copy-input":
        return list(dict.fromkeys([item.input, *sentences_of(item.input)]))[:5]
    return [example.reference for example in examples] or [""]
