"""A small home of invented reports, and the annotation app as a browser's script sees it."""

import json
import re
import threading
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import uvicorn

from cloudir.annotation import annotators
from cloudir.dataset.items import bring_up_to_date
from cloudir.labelling.marked import marked_case
from cloudir.records import Case, Finding, Incident, Label, Reference, Span, texts_of
from cloudir.sources.report import UpdateText, compose
from cloudir.store.appends import append_labels, append_revisions
from cloudir.store.holding import kept_open

SOURCE = "quillforge"
SUMMARY = (
    "For 40 minutes, about 12% of uploads to the photo service failed for customers in Europe."
)
CAUSE = "This was caused by an expired certificate on the storage gateway."
FIX = "We rotated the certificate and restarted the gateway."
OTHER = "A monitoring rule had also been switched off the week before."
AUTOMATIC = {"summary": SUMMARY, "root_cause": CAUSE, "mitigation": FIX}
MODELS_CASE = Case(
    "In Europe, roughly one photo upload in eight failed over 40 minutes. Viewing was normal.",
    (
        Finding("alerts", "One rule of the monitoring had been off for a week."),
        Finding("logs", "The gateway's clients logged refused handshakes."),
    ),
    Reference("The storage gateway's certificate ran out."),
    Reference("Engineers issued a fresh certificate and restarted the gateway.", "It is vague."),
    "dependency",
)


def spans_in(report, **texts):
    return [
        {"field": field, "start": report.index(text), "end": report.index(text) + len(text)}
        for field, text in texts.items()
    ]


def add_report(store, name, *, day=1, text=None, marked=AUTOMATIC, confidence=0.9, revision=1):
    """Store a report as a crawl would leave it, with an automatic label of the test's choosing."""
    began = datetime(2026, 3, 1, 9, tzinfo=UTC) + timedelta(days=day)
    title = f"Uploads fail ({name})"
    post = UpdateText(began, "resolved", text or f"{SUMMARY} {CAUSE} {OTHER} {FIX}")
    report, updates = compose(title, [post])
    url, ended = f"https://status.quillforge.example/{name}", began + timedelta(hours=1)
    incident = Incident(name, title, url, "minor", "resolved", began, ended, report, updates)
    spans = tuple(Span(**span) for span in spans_in(report, **marked))
    case, texts = marked_case(report, spans), texts_of(report, spans)
    label = Label(
        SOURCE, name, revision, "auto", "rules", case, texts, spans, confidence=confidence
    )
    key = {"source": SOURCE, "incident_id": name}
    with store.transaction() as session:
        session.append(
            "sources", [{"source": SOURCE, "kind": "statuspage", "vendor": "Quillforge"}]
        )
        append_revisions(session, SOURCE, [incident])
        session.append("checks", [key | {"revision": revision, "suite_hash": "any"}])
        session.append("assignments", [key | {"event_id": name}])
        append_labels(session, [label])


def add_model_label(store, name, case=MODELS_CASE):
    with store.transaction() as session:
        key = {"source": SOURCE, "incident_id": name, "revision": 1}
        report = session.rows("annotation.report", **key)[0]["report"]
        marked = {"summary": SUMMARY, "root_cause": CAUSE, "finding": OTHER, "mitigation": FIX}
        spans = tuple(Span(**span) for span in spans_in(report, **marked))
        texts = texts_of(report, spans)
        append_labels(session, [Label(SOURCE, name, 1, "model", "writer", case, texts, spans, "1")])
    publish(store)


@kept_open()
def publish(store):
    bring_up_to_date(store)
    store.publish()


class Seat:
    """One signed-in annotator, on any client with the interface of httpx."""

    def __init__(self, client, store, name):
        self.client, self.reopened = client, {}
        self.token = annotators.add(store, name)
        client.post("/api/sign-in", json={"token": self.token}).raise_for_status()

    def open(self, job="annotate"):
        """The incident's id, or a review's assignment; None when nothing waits."""
        self.html = self.client.get(self.reopened.pop(job, f"/{job}")).raise_for_status().text
        self.client.headers["X-CSRF-Token"] = self._found(r'data-csrf="(\w+)"')
        self.assignment = self._found(r'data-assignment="(\w+)"')
        self.state = json.loads(self._found(r'id="state">(.*?)</script>') or "null")
        return self._found(r" · (\S+)</span>") or self.assignment

    def reopen(self, job="annotate"):
        """Choose the newest submission in the list of one's work."""
        listed = self.client.get("/history").text
        subject = re.search(rf'data-activity="{job}" data-value="([^"]+)"', listed)[1]
        reply = self.client.post(f"/api/reopen/{job}", json={"subject": subject})
        self.reopened[job] = reply.raise_for_status().json()["page"]

    def send(self, action, body=None):
        """As a tab does, it names the draft that the page came with, and the one that it saves."""
        stamps = [(self.state or {}).get("stamp", ""), f"seat-{id(self)}"]
        path = f"/api/assignments/{self.assignment}/{action}"
        return self.client.post(path, params={"stamp": stamps}, json=body or {})

    def marked(self, **texts):
        return {"spans": spans_in(self.state["report"], **texts)}

    def label(self, job="annotate", **texts):
        """Open the next incident, and submit these marks or, with none, what is suggested."""
        incident_id = self.open(job)
        self.send("label", self.marked(**texts) if texts else self.state["work"]).raise_for_status()
        return incident_id

    def _found(self, pattern):
        match = re.search(pattern, self.html)
        return match and match[1]


@contextmanager
def serving(app):
    """The app's address on a free loopback port."""
    server = uvicorn.Server(uvicorn.Config(app, port=0, log_config=None))
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        while thread.is_alive() and not server.started:
            time.sleep(0.01)
        yield f"http://127.0.0.1:{server.servers[0].sockets[0].getsockname()[1]}"
    finally:
        server.should_exit = True
        thread.join()
