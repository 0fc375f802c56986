"""A request as the body of a Chat Completions call, in the form that this server takes."""

import logging
import re
from collections.abc import Collection, Iterator
from itertools import combinations
from typing import Any

from cloudir.models.backends.openai.refusals import NAMED_BY, UNNAMED_PARAMETER, CallError
from cloudir.models.request import Request, Sampling
from cloudir.models.room import Room
from cloudir.settings.models import ModelSettings

_log = logging.getLogger(__name__)

_GREATEST = re.compile(r"(?:<=|at most|less than or equal to|maximum (?:is|of)|1 and) (\d+)")
_CAPS = ("max_tokens", "max_completion_tokens")
# Those that change the answers least come first.
_OPTIONAL = ("store", "stream_options", "seed", "n", "logprobs", "response_format", "temperature")

Body = dict[str, Any]


class BodyBuilder:
    """Servers differ in the fields that they take, and say so only by refusing a request."""

    def __init__(self, name: str, model: ModelSettings, room: int = 0) -> None:
        self._name, self._model, self.room = name, model, Room(name, model, room)
        self._refused: set[str] = set()
        self._accepted: set[str] = set()
        self._must_stream = False
        self.samples_per_call = model.samples_per_request

    @property
    def lessons(self) -> tuple[int, ...]:
        """Changes whenever a refusal has changed the bodies."""
        return len(self._refused), self.samples_per_call, self._must_stream

    def body(self, request: Request, have: int, without: Collection[str] = ()) -> Body:
        """A call for more answers, after the first `have`."""
        model, sampling, refused = self.room.model, request.sampling, {*self._refused, *without}
        messages = [vars(message) for message in request.messages]
        if "system" in refused and messages[0]["role"] == "system":
            joined = "\n\n".join(message["content"] for message in messages[:2])
            messages[:2] = [{"role": "user", "content": joined}]
        cap = next(cap for cap in _CAPS if (cap == model.max_tokens_field) != ("cap" in refused))
        body: Body = {
            "model": model.model,
            "messages": messages,
            "temperature": sampling.temperature,
            cap: sampling.max_tokens + model.thinking_tokens,
        }
        if self.room.tokens and request.json_schema:
            body["temperature"] = Sampling.temperature  # models that think loop at 0
        if model.backend == "openai":
            body["store"] = False  # or the account's setting decides whether the vendor keeps it
            # A top-up must not draw the same again. vLLM never does, and a seed crashes it on CPUs.
            if have:
                body["seed"] = int(request.key[:7], 16) + have
        if (n := min(sampling.samples - have, self.samples_per_call)) > 1:  # some refuse even n=1
            body["n"] = n
        if request.json_schema:
            form = {"name": "reply", "strict": True, "schema": request.json_schema}
            body["response_format"] = {"type": "json_schema", "json_schema": form}
        elif "logprobs" not in refused:
            body |= {"logprobs": True, "top_logprobs": 1}  # llama.cpp gives none without the 1
        if self._must_stream or model.extra_body.get("stream"):
            body |= {"stream": True, "stream_options": {"include_usage": True}}
        return {field: body[field] for field in body if field not in refused} | model.extra_body

    @staticmethod
    def asked_without(request: Request, body: Body) -> str:
        """Which of the protocol's parameters a body lacks."""
        wanted = ["temperature"] if request.json_schema else ["temperature", "logprobs"]
        return ", ".join(field for field in wanted if field not in body)

    def adapt(self, body: Body, failure: CallError) -> bool:
        """Learn from a refusal that names a field. True if the next body will differ."""
        ours = body.keys() - self._model.extra_body
        if self._model.max_tokens_field in ours:
            ours.add("cap")
        if body["messages"][0]["role"] == "system":
            ours.add("system")
        ours.discard("stream")
        if "stream" not in body:
            ours.add("stream")
        named = [f for f in NAMED_BY if f in ours and re.search(NAMED_BY[f], failure.words, re.I)]
        if not (field := failure.param if failure.param in named else next(iter(named), None)):
            return False
        if field == "n":
            stated = _GREATEST.search(failure.words)
            most = int(stated[1]) if stated else 0
            self.give_at_most(most if 0 < most < body["n"] else body["n"] // 2)
        elif field == "stream":
            self._must_stream = True
        else:
            self.leave_out([field])
        return True

    def suspects(self, body: Body, failure: CallError) -> Iterator[tuple[str, ...]]:
        """What to try without, when a refusal names no field."""
        fields = [field for field in _OPTIONAL if field in body.keys() - self._model.extra_body]
        if failure.cause is UNNAMED_PARAMETER:
            for count in range(1, len(fields) + 1):
                yield from combinations(fields, count)
        else:  # it may as well be about the prompt, so fewer calls are spent on it
            yield from ((field,) for field in fields if field not in self._accepted)

    def note_success(self, body: Body, without: Collection[str]) -> None:
        self._accepted.update(body)
        self.leave_out(without)

    def leave_out(self, fields: Collection[str]) -> None:
        for field in sorted({*fields} - self._refused):
            self._refused.add(field)
            if field == "n":
                self.give_at_most(1)
            elif field not in ("store", "cap", "stream_options"):
                what = "system messages" if field == "system" else field
                _log.warning("%s refuses %s, and is asked without it", self._name, what)

    def give_at_most(self, samples: int) -> None:
        self.samples_per_call = min(self.samples_per_call, samples)
