"""The labeller that needs no model: it finds a report's fields, and writes a case from them."""

from dataclasses import replace

from cloudir.labelling import fields, keywords, postmortems, storage
from cloudir.labelling.excerpts import default_case
from cloudir.labelling.postmortem_case import postmortem_case
from cloudir.labelling.storage import MainPost
from cloudir.progress import Progress
from cloudir.records import Label, Reference, texts_of
from cloudir.settings.labelling import Screen
from cloudir.store.live import Store

AUTHOR = "rules"
# Change it with any change to what `label` gives, and every report is labelled again.
VERSION = "9"
# It misses answers that a reader would find, so it cannot say that the report has none.
_NO_CAUSE = Reference("", "The default labeller found no specific cause.")
_NO_REMEDY = Reference("", "The default labeller found no specific remedy.")


def label_pending(store: Store, screen: Screen, source: str | None = None) -> None:
    posts = store.records(MainPost, "labelling.unlabelled", version=version(screen))
    posts = [post for post in posts if source in (None, post.source)]
    progress, labels = Progress("Labelling", len(posts)), []
    for post in posts:
        labels.append(label(post, screen))
        progress.advance()
    storage.save(store, labels)


def label(post: MainPost, screen: Screen = "specific") -> Label:
    report = post.report
    spans, confidence = (postmortems if post.is_postmortem else fields).find_fields(report)
    if screen == "keywords":
        spans = keywords.screened(report, spans)
    texts = texts_of(report, spans)
    if post.is_postmortem:
        case = postmortem_case(report, texts)
    else:
        case = default_case(report, spans, holds_doubts=screen == "specific")
    cause, fix = (each if each.text else None for each in case.references.values())
    case = replace(case, root_cause=cause or _NO_CAUSE, mitigation=fix or _NO_REMEDY)
    key = post.source, post.incident_id, post.revision
    return Label(*key, "auto", AUTHOR, case, texts, spans, version(screen), confidence)


def version(screen: Screen) -> str:
    return VERSION if screen == "specific" else f"{VERSION}+{screen}"
