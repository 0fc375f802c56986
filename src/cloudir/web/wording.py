"""What the pages call things, and the guidelines. Keys 1 to 8 follow the order here."""

from cloudir.annotation.cases import Activity
from cloudir.records import Verdict

MARKS = {
    "summary": "What happened, as a customer or a monitor saw it: services, symptoms, times.",
    "impact": "Who and what was affected, and how badly: regions, features, error rates.",
    "root_cause": (
        "Why it happened. It must name something that the symptoms do not show, so "
        "“an internal issue” is not one."
    ),
    "mitigation": (
        "What was done to end it. Not “a fix has been implemented”, and not future work."
    ),
    "prevention": "What will be done to keep it from coming back.",
    "diagnosis": "How customers could tell that they were affected.",
    "workaround": "What customers could do in the meantime.",
    "leak": (
        "Words in the title, summary or impact that give the cause or the fix away. "
        "They are left out of the input."
    ),
}

NAMES = {mark: mark.replace("_", " ").capitalize() for mark in MARKS} | {
    "symptoms": "Symptoms",
    "findings": "Findings",
    "finding": "Finding",
    "started_at": "Start",
    "ended_at": "End",
    "excluded": "Exclusion",
    "released": "Release",
}

PARTS = {
    "symptoms": (
        "All that users and monitors saw, where and for how long. Nothing that was learnt by "
        "diagnosing or fixing, and no date or time of day."
    ),
    "findings": (
        "What someone could have seen by looking during the incident, in time order, false leads "
        "too. Not the conclusion, nor the fix that worked."
    ),
    "root_cause": "The trigger, the fault and where it was. Empty if the report gives none.",
    "mitigation": "What ended it. Empty if the report does not say.",
}

AUTHORS = {"sheet": "an edited sheet", "import": "an imported file"}

REASONS = {
    "held": "An item is held back: check it",
    "doubtful": "The labeller was unsure",
    "second_opinion": "Second opinion",
    "revised": "Revised by the vendor",
    "new": "New incident",
    "screened_out": "Spot check: was this rightly screened out?",
    "disagreement": "Two annotators differ",
    "reopened": "Opened again",
}

EXCLUSIONS = ("Not an incident", "Planned maintenance", "A duplicate", "Too garbled to label")

VERDICTS: dict[Verdict, str] = {
    "correct_precise": "Names what the reference names.",
    "correct_imprecise": "The right kind of thing, but vague or partial.",
    "correct_hallucinated": "Right at its core, with details that nothing supports.",
    "hallucination": "Rests on facts that the input does not give.",
    "reasoning_error": "Uses the given facts, and concludes wrongly.",
    "restates_symptoms": "Says again what the input says.",
    "no_answer": "Empty, a refusal, or beside the point.",
}

ACTIVITIES: dict[Activity, str] = {
    "annotate": "Label",
    "adjudicate": "Adjudication",
    "review": "Verdict",
    "contested": "Verdict on a contested answer",
}

# The buttons that move a time without typing, in minutes.
TIME_STEPS = {"day": 24 * 60, "hour": 60, "10 min": 10, "min": 1}
