"""Which reports wait for a label, and the labels that the rules give them."""

from collections.abc import Sequence
from dataclasses import dataclass

from cloudir.labelling import fields, keywords, postmortems
from cloudir.records import Label, texts_of
from cloudir.settings.labelling import Screen
from cloudir.store.appends import append_labels
from cloudir.store.live import Store


@dataclass(frozen=True)
class MainPost:
    """The fullest post of an event, and the version of label that the settings ask for."""

    source: str
    incident_id: str
    revision: int
    report: str
    version: str
    is_postmortem: bool = False  # a team's own


def pending(
    store: Store, screen: Screen, labeller: str | None, readable: Sequence[str]
) -> list[MainPost]:
    """`labeller` is the version of the model that labels the `readable` sources."""
    with store.transaction() as session:
        return session.records(
            MainPost,
            "labelling.unlabelled",
            version=_version(screen),
            labeller=labeller,
            readable=readable,
        )


def label_by_rules(main_post: MainPost, screen: Screen) -> Label:
    labeller = postmortems if main_post.is_postmortem else fields
    spans, confidence = labeller.find_fields(main_post.report)
    if screen == "keywords":
        spans = keywords.screened(main_post.report, spans)
    return Label(
        source=main_post.source,
        incident_id=main_post.incident_id,
        revision=main_post.revision,
        tier="auto",
        author=fields.AUTHOR,
        version=_version(screen),
        texts=texts_of(main_post.report, spans),
        spans=spans,
        confidence=confidence,
    )


def save(store: Store, labels: Sequence[Label]) -> None:
    if labels:
        with store.transaction() as session:
            # A label that an earlier setting made is the newest again when that setting returns.
            session.execute("labelling.renew", labels=[label.label_id for label in labels])
            append_labels(session, labels)


def _version(screen: Screen) -> str:
    return fields.VERSION if screen == "specific" else f"{fields.VERSION}+{screen}"
