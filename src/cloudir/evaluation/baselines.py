"""Answers that need no language model: the floor that a score must be read against."""

from collections.abc import Sequence

from cloudir.records import Finding, Task
from cloudir.text.sentences import sentences_of

_ANSWERS = 5

# Chosen from some twenty for each task, by ROUGE-L on the pool: first the best alone, then each
# time the one that adds most to Top5 and is unlike the others. A change would move every floor.
CONSTANT: dict[Task, tuple[str, ...]] = {
    "root_cause": (
        "The issue was caused by a change in the configuration of the service.",
        "This was due to a configuration change.",
        "We have identified the root cause of the issue as a problem in our infrastructure.",
        "The incident was due to a spike in traffic that exceeded the capacity of the service "
        "and caused requests to time out.",
        "This was caused by a configuration change that was deployed to the service, which "
        "resulted in the failure of requests.",
    ),
    "mitigation": (
        "We mitigated the incident by rolling back the change to the service.",
        "Engineers were alerted to the issue and redirected traffic away from the affected "
        "infrastructure to restore the service.",
        "The issue was resolved by deploying a fix to the configuration.",
        "We rolled back the deployment and the errors stopped.",
        "To mitigate the impact, we increased the capacity of the service and throttled the "
        "traffic that caused the load.",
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
