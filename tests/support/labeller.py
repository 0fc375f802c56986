"""A stand-in for a model that writes and checks the case of `accounts.REPORT`."""

import json

from cloudir.labelling.model_labeller import CHECK
from tests.support.chat_server import choice

SEEN = "Roughly 9% of image uploads from Europe were very slow, or ended in a timeout."
DRAFT = {
    "root_cause": {
        "text": "The thumbnail proxy's certificate had expired.",
        "quotes": ["an expired  Certificate"],
    },
    "mitigation": {
        "text": "The certificate was renewed.",
        "quotes": ["by renewing the certificate"],
    },
    "failure_type": "infrastructure",
    "symptoms": {"text": SEEN, "quotes": ["image uploads in Europe took"]},
    "findings": [
        {"topic": "metrics", "text": "Uploads took over a minute.", "quotes": ["over a minute"]}
    ],
}
APPROVAL = {"flaws": []}


def is_check(body):
    return body["messages"][0]["content"].startswith(CHECK)


def writing(draft=DRAFT, review=APPROVAL):
    """A `respond` for the chat server. A reply may be JSON, or text as it is."""

    def respond(body):
        reply = review if is_check(body) else draft
        return [choice(reply if isinstance(reply, str) else json.dumps(reply))]

    return respond
