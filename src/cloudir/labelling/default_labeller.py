"""The labeller that needs no key: it writes a case in a report's own words, where it is sure."""

from collections.abc import Iterator, Sequence

from cloudir.labelling import built_in, drafts, keywords, quoting, storage
from cloudir.labelling.drafts import POSSIBLE
from cloudir.labelling.leaks import FEWEST_WORDS, objection_to, says_enough
from cloudir.labelling.linear import failure_type
from cloudir.labelling.outline import Sentence
from cloudir.labelling.roles import Reading, read
from cloudir.labelling.storage import MainPost
from cloudir.progress import Progress
from cloudir.records import TASKS, Case, Field, Label, Reference, Span, Task, texts_of
from cloudir.settings.labelling import LabellingSettings, Screen
from cloudir.store.live import Store

# Change it with any change to what `label` gives, and every report is labelled again.
VERSION = "11"
UNSURE = "The report may not give an answer."
# An answer with less than this chance is held. Many steps of a response look like its remedy.
SURE: dict[Task, float] = {"root_cause": 0.55, "mitigation": 0.75}
_PARTS: dict[Task, str] = {"root_cause": "explanation", "mitigation": "response"}
_SAVED_AT_ONCE = 500


def label_pending(store: Store, settings: LabellingSettings, source: str | None = None) -> None:
    """If the encoder cannot be downloaded, the reports that need it stay pending."""
    screen, shipped = settings.screen, settings.built_in_cases
    version = VERSION + f"+{screen}" * (screen != "specific") + "+no-built-in" * (not shipped)
    posts = store.records(MainPost, "labelling.unlabelled", version=version)
    posts = [post for post in posts if source in (None, post.source)]
    known = built_in.stand_ins(posts, version) if shipped and screen == "specific" else {}
    storage.save(store, [*known.values()])
    posts = [post for post in posts if post not in known]
    progress = Progress("Labelling", len(posts))
    for start in range(0, len(posts), _SAVED_AT_ONCE):
        labels = []
        for post in posts[start : start + _SAVED_AT_ONCE]:
            labels.append(label(post, screen, version))
            progress.advance()
        storage.save(store, labels)


def label(post: MainPost, screen: Screen = "specific", version: str = VERSION) -> Label:
    report, is_paper = post.report, screen == "keywords"
    readings = read(report)
    draft = drafts.checked(readings)
    symptoms = quoting.symptoms_among(draft)
    offered = {
        task: [quoting.without_effect(each, symptoms) for each in draft if each.role == task]
        for task in TASKS
    }
    chances = {task: max((p.answers for p in offered[task]), default=0) for task in TASKS}
    answers = {
        task: quoting.reference_from(offered[task]) if chances[task] >= POSSIBLE else ""
        for task in TASKS
    }
    spans = [*_spans(readings, [task for task in TASKS if answers[task]])]
    if is_paper:
        spans = [*keywords.screened(report, (*spans,))]
        texts = texts_of(report, spans)
        answers = {task: answers[task] or quoting.cut_to_fit(texts.get(task, "")) for task in TASKS}
    told = quoting.input_from(symptoms, post.minutes)
    findings = quoting.findings_among(readings, [*filter(None, [told, *answers.values()])])
    spans += [_whole(_symptom_field(p.sentence), p.sentence) for p in symptoms if p.sentence.update]
    spans += [Span("finding", each.start, each.end) for each in findings]
    # A team has few postmortems and reads their items in a dry run. Nobody reads a vendor's.
    fewest_words = FEWEST_WORDS if post.is_postmortem or is_paper else quoting.ENOUGH_WORDS

    def reference(task: Task) -> Reference:
        if not (text := answers[task]):
            return Reference.missing(task, finder="The default labeller")
        is_sure = is_paper or chances[task] >= SURE[task]
        return Reference(text, objection_to(told, text, fewest_words) if is_sure else UNSURE)

    cause, fix = map(reference, TASKS)
    kind = failure_type(cause.text)
    case = Case(told, (*map(quoting.finding_from, findings),), cause, fix, kind)
    of_cause, of_fix = (abs(2 * chances[task] - 1) for task in TASKS)
    return post.default_label(version, case, spans, round((2 * of_cause + of_fix) / 3, 2))


def symptoms_of(report: str) -> str:
    """The input of a report that need have no answer yet, or "" if it says too little."""
    told = quoting.input_from(quoting.symptoms_among(drafts.checked(read(report))))
    return told if says_enough(told) else ""


def _spans(readings: Sequence[Reading], answered: Sequence[Task]) -> Iterator[Span]:
    for task in answered:
        for each in drafts.account_of(readings, task):
            if each.chance_of(task) >= POSSIBLE or each.chances[_PARTS[task]] >= 0.5:
                yield _whole(task, each.sentence)
    for field in ("prevention", "workaround"):
        yield from (
            _whole(field, each.sentence) for each in readings if each.chances[field] >= POSSIBLE
        )


def _symptom_field(sentence: Sentence) -> Field:
    names = f"{sentence.place} {sentence.text[: sentence.label_length]}".lower()
    return "impact" if "impact" in names else "diagnosis" if "diagnosis" in names else "summary"


def _whole(field: Field, sentence: Sentence) -> Span:
    return Span(field, sentence.start + sentence.label_length, sentence.end)
