"""Answers that need no language model: the floor that a score must be read against."""

from collections.abc import Sequence

from cloudir.records import Finding, Task
from cloudir.text.sentences import sentences_of

_ANSWERS = 5

# The fixed answers with the best `match` on the pool of core-1, by benchmarks/match/constant.py.
# A change would move every floor.
CONSTANT: dict[Task, tuple[str, ...]] = {
    "root_cause": (
        "A change, whether to code, configuration, or infrastructure, caused a core component to "
        "fail or become overloaded, and the impact spread to the services that depend on it.",
        "A recent change.",
        "Most likely a recent production change, although overload or a dependency failure could "
        "also explain it.",
        "Either a recent code change or a surge in load degraded the service.",
        "An operational change had a wider impact than intended.",
    ),
    "mitigation": (
        "Once the source was identified, engineers stopped the rollout and restored the previous "
        "version, restarted unhealthy instances, shifted traffic away from the degraded cluster, "
        "and temporarily increased capacity, then monitored until the queues were empty and errors"
        " had ended.",
        "They reverted or corrected the change, whether in code, configuration, or infrastructure,"
        " and brought the affected component back with enough capacity to serve normal traffic.",
        "Engineers identified the offending change, rolled it back, restarted the affected "
        "services, and added capacity until the backlog cleared.",
        "Engineers undid the triggering change and relieved pressure on the affected system by "
        "adding resources and redirecting requests.",
        "Actions taken: reverted the change, added capacity, rerouted traffic, and monitored "
        "recovery.",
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


def findings_again(findings: Sequence[Finding]) -> tuple[str, ...]:
    """All the findings, then one at a time from the last."""
    texts = [each.text for each in findings]
    return (" ".join(texts), *reversed(texts))[:_ANSWERS]


def last_change(task: Task, findings: Sequence[Finding]) -> tuple[str]:
    blame = "It was caused by" if task == "root_cause" else "They rolled back"
    changes = [each.text for each in findings if each.topic == "changes"]
    return (" ".join([f"{blame} the last change.", *changes[-1:]]),)
