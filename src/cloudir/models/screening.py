"""Keep a failure of the setup from being stored as a model's answer.

A reply with no text may be the model's own, as when it declines one report. It may as well come
from a blocked account or a wrong server. So it is held until a later request gets text, which shows
that the setup worked. A garbled reply must also be on its last try: one bad replica of a server
can garble a request by chance.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from cloudir.models.request import (
    Answer,
    Message,
    ModelError,
    Reply,
    Request,
    SomeRequestsError,
    Workload,
)

MOST_IN_A_ROW = 5
_CONTROL = Message("user", "Name one common cause of a website outage, in a few words.")
# A wrong tokenizer leaves its own signs for spaces and bytes, and broken arithmetic one token.
_NOT_DECODED = re.compile(r"[ĠĊ▁\ufffd]|<0x[0-9A-F]{2}>|<unk>|<pad>|<unused\d+>")
_NO_WORDS = re.compile(r"(\S)\1{19,}|[A-Za-z]{40}[A-Za-z.,]*")

_SEE = "Check the account and the server. To see more, run: cloudir models check {name}"
_WHY = {
    "garbled": "The text is garbled, as when the server loads the wrong tokenizer. With vLLM, use "
    "0.36 or later, online, and name the model by its id at Hugging Face.",
    "cut_off": "Thinking left no room for an answer. Raise thinking_tokens, or have the model "
    "think less by extra_body.",
    "too_long": "The prompts do not fit the context. Raise context_length, or the server's own.",
    "filtered": f"A filter blocked them. {_SEE}",
    "refused": f"The model refused them. {_SEE}",
    "empty": "The replies are empty, hold only thinking, or call a tool. Check the server's chat "
    "template, its reasoning parser and its tools.",
}


class NoAnswersError(ModelError):
    """Requests in a row got no usable text."""


def is_garbled(answers: Sequence[Answer]) -> bool:
    """Most of them, since one odd sample is the model's own."""
    texts = [answer.text for answer in answers if answer.text]
    garbled = (len(_NOT_DECODED.findall(t)) > t.count(" ") or _NO_WORDS.fullmatch(t) for t in texts)
    return 2 * sum(map(bool, garbled)) > len(texts)


def is_usable(answers: Sequence[Answer]) -> bool:
    return any(answer.text for answer in answers) and not is_garbled(answers)


def reason(name: str, replies: Sequence[Reply]) -> str:
    """Why most of these replies are unusable, and what to do."""
    kinds = Counter("garbled" if is_garbled(r.answers) else r.answers[-1].outcome for r in replies)
    return _WHY[kinds.most_common(1)[0][0]].format(name=name)


class Screen:
    """A backend tells it when a request begins, and delivers what `admit` returns.

    When it `is_full`, and at the end, the backend sends the `control`, if any, and calls `settle`.
    """

    def __init__(self, workload: Workload) -> None:
        self._name, self._has_answered = workload.name, workload.has_answered
        self._held: dict[str, tuple[Request, Reply]] = {}
        self._open: dict[str, tuple[Request, list[str]]] = {}
        self._garbled: list[Reply] = []
        self._on_last_try, self._works = workload.on_last_try, False

    @property
    def is_full(self) -> bool:
        return len(self._held) >= MOST_IN_A_ROW

    def holds(self, request: Request) -> bool:
        return request.key in self._held

    def begin(self, request: Request) -> None:
        """Its reply speaks only for those held by now: a block may start while it is under way."""
        self._open[request.key] = request, [*self._held]

    def unchanged(self, request: Request) -> Reply:
        """A reply with only the answers that have been admitted, to carry a cost."""
        known, _ = self._held.get(request.key) or self._open[request.key]
        return Reply(request.key, request.purpose, known.answers, is_complete=False)

    def admit(self, reply: Reply) -> list[Reply]:
        request, earlier = self._open[reply.request]
        is_blocked = not reply.usage and reply.answers[-1].outcome == "filtered"
        is_good = is_usable(reply.answers) and not is_blocked
        bill = replace(self.unchanged(request), usage=reply.usage, seconds=reply.seconds)
        if _CONTROL in request.messages:
            return [bill, *self._release(earlier if is_good else [])]
        if is_good:
            self._has_answered = self._works = True
            self._open[request.key] = replace(request, answers=reply.answers), []
            return [reply, *self._release(earlier)]
        # An overflow costs nothing, and is asked again when the context may have grown.
        if reply.answers[-1].outcome == "too_long" and (self._has_answered or request.json_schema):
            return [reply]
        if reply.is_complete:
            self._held[request.key] = request, reply
        return [bill]

    def control(self) -> Request | None:
        """A harmless prompt, to show whether a model that has answered before still does.

        Its cost is counted with a held request's.
        """
        if not (self._held and self._has_answered):
            return None
        request, _ = next(iter(self._held.values()))
        one = replace(request.sampling, samples=1)
        return Request(request.key, request.purpose, (_CONTROL,), one)

    def trusted(self) -> list[Reply]:
        """In place of a control, for a model that cannot be sent one.

        An earlier run's text vouches for an empty reply, but not for a garbled one.
        """
        keys = [k for k, (_, r) in self._held.items() if self._works or not is_garbled(r.answers)]
        return self._release(keys) if self._has_answered else []

    def settle(self, server_said: str = "") -> None:
        if held := [reply for _, reply in self._held.values()]:
            last = "last request" if len(held) == 1 else f"last {len(held)} requests"
            raise NoAnswersError(
                f"Its {last} got no usable answer, so none was stored. {reason(self._name, held)}",
                server_said or held[-1].answers[0].text,
            )

    def raise_if_garbled(self) -> None:
        if self._garbled:
            raise SomeRequestsError(reason(self._name, self._garbled))

    def _release(self, keys: Sequence[str]) -> list[Reply]:
        replies = [self._held.pop(key)[1] for key in keys if key in self._held]
        again = [r for r in replies if is_garbled(r.answers) and r.request not in self._on_last_try]
        self._garbled += again
        return [replace(each, usage=None) for each in replies if each not in again]
