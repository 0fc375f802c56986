"""Ask a configured model for JSON, as a labeller or a judge."""

import json
import logging
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Generic, NamedTuple, TypeVar

import json_repair
from pydantic import BaseModel, ValidationError

from cloudir.errors import BadInputError, Problem
from cloudir.models import storage
from cloudir.models.request import Answer, Message, Request, Sampling
from cloudir.models.sending import Sender
from cloudir.records import content_hash
from cloudir.settings import Settings
from cloudir.settings.models import ModelSettings
from cloudir.store.live import Store

_log = logging.getLogger(__name__)
_Schema = TypeVar("_Schema", bound=BaseModel)
_OBJECT = re.compile(r"""\{\s*(?:["'“}/]|\w+\s*:)""")
MOST_TRIES = 5
_MALFORMED = "It was not whole JSON that fits the schema."


class Prompt(NamedTuple):
    instructions: str
    text: str
    is_private: bool = False
    source: str | None = None  # whose report it holds, so that removing that source finds the reply
    is_json: bool = False  # then a note on a bad reply goes with the instructions


@dataclass(frozen=True)
class Result(Generic[_Schema]):
    """A reply that passed its checks, if one has, and how many have not."""

    value: _Schema | None = None
    bad_replies: int = 0
    is_too_long: bool = False


class JsonModel:
    """A failure or a spent budget raises nothing: the reason is added to `problems`."""

    def __init__(self, sender: Sender, name: str, purpose: str) -> None:
        self.name, self.model = name, language_model(sender.settings, name, purpose)
        self.problems: list[Problem] = []
        self._sender, self._purpose, self._store = sender, purpose, Store(sender.settings.home)
        with self._store.transaction() as session:
            storage.check_server(session, sender.settings, name)
            storage.note_server(session, name, self.model)
            known = session.rows("answers.sources")
        self.private_sources = {row["source"] for row in known if row["private"]}
        self.readable = [row["source"] for row in known if sender.settings.may_read(name, **row)]
        for source in sorted(self.private_sources - {*self.readable}):
            _log.info("%s", sender.settings.why_withheld(name, source))

    def version(self, instructions: object) -> str:
        return f"{self.name}@{content_hash(self.model.model, self.model.version, instructions)[:6]}"

    def read(
        self,
        prompts: Sequence[Prompt],
        schema: type[_Schema],
        faults_of: Callable[[int, _Schema], list[str]],
        max_tokens: int,
        asks_again_now: bool = False,
    ) -> list[Result[_Schema]]:
        """Each prompt's first reply that fits the schema, and in which `faults_of` finds none.

        If a prompt's replies are all bad, it goes with the last one's faults, which makes it a new
        request, until it has had `MOST_TRIES`. A call sends it once, unless it `asks_again_now`.
        """
        request_of = partial(
            json_request, self.model, self._purpose, schema=schema, max_tokens=max_tokens
        )
        results, may_send = [Result[_Schema]() for _ in prompts], True
        waiting = dict(enumerate(map(request_of, prompts)))
        while waiting:
            # Stored replies are gone through first, so that what is left is sent together.
            if not (answers := self._stored(waiting, prompts)) and may_send:
                problems = self._send([*waiting.values()], schema)
                self.problems += problems
                answers, may_send = self._stored(waiting, prompts), asks_again_now and not problems
            if not answers:
                break
            for number, answer in answers.items():
                del waiting[number]
                value = read_json(schema, answer.text)
                faults = faults_of(number, value) if value else [_MALFORMED]
                bad, is_too_long = results[number].bad_replies, answer.outcome == "too_long"
                if faults and not is_too_long:
                    results[number] = Result(bad_replies=bad + 1)
                    if bad + 1 < MOST_TRIES:
                        waiting[number] = request_of(_asked_again(prompts[number], bad + 1, faults))
                else:
                    results[number] = Result(value, bad, is_too_long)
        return results

    def _send(self, requests: Sequence[Request], schema: type[BaseModel]) -> list[Problem]:
        from openai import pydantic_function_tool

        strict = pydantic_function_tool(schema)["function"]["parameters"]
        missing = storage.unanswered(self._store, requests)
        return self._sender.send(self.name, [replace(r, json_schema=strict) for r in missing])

    def _stored(self, asked: Mapping[int, Request], prompts: Sequence[Prompt]) -> dict[int, Answer]:
        """A refusal for length is given once: it cost nothing, and the context may grow.

        Each request's source is recorded, even if another source with that report bought the reply.
        """
        keys = {number: request.key for number, request in asked.items()}
        sources = [{"source": prompts[n].source, "request": key} for n, key in keys.items()]
        with self._store.transaction() as session:
            session.append("labeller_requests", [row for row in sources if row["source"]])
            answers = storage.first_answers(session, [*keys.values()])
            overflows = [key for key, each in answers.items() if each.outcome == "too_long"]
            session.delete("answers", "request", overflows)
        return {number: answers[key] for number, key in keys.items() if key in answers}


def json_request(
    model: ModelSettings, purpose: str, prompt: Prompt, schema: type[BaseModel], max_tokens: int
) -> Request:
    # Models that think loop at temperature 0.
    temperature = 0.6 if model.thinking_tokens else 0
    sampling = Sampling(samples=1, temperature=temperature, max_tokens=max_tokens)
    # Some servers ignore `response_format`, so the schema is also given in words.
    system = f"{prompt.instructions}\n\n{_rule_for(schema)}"
    messages = [Message("system", system), Message("user", prompt.text)]
    return Request.to(model, purpose, messages, sampling, prompt.is_private)


@cache
def _rule_for(schema: type[BaseModel]) -> str:
    shape = json.dumps(schema.model_json_schema())
    return f"Reply with nothing but JSON that fits this schema: {shape}"


def _asked_again(prompt: Prompt, bad_replies: int, faults: Sequence[str]) -> Prompt:
    note = f"Reply {bad_replies} to this message could not be used. {' '.join(faults)}"
    if prompt.is_json:
        return prompt._replace(instructions=f"{prompt.instructions}\n{note}")
    return prompt._replace(text=f"{note}\n\n{prompt.text}")


def language_model(settings: Settings, name: str, purpose: str) -> ModelSettings:
    model = settings.chosen_models([name])[name]
    if model.backend == "baseline":
        raise BadInputError(f"{name} is a baseline, and cannot {purpose}. Name a model.")
    if model.backend == "python":
        raise BadInputError(f"{name} is a function, and cannot {purpose}. Name a model.")
    return model


def read_json(schema: type[_Schema], reply: str) -> _Schema | None:
    """Models wrap JSON in remarks, and get its quotes and commas wrong. That is repaired.

    A reply that breaks off inside a value is not: its repair would pass for a whole answer.
    """
    start = _OBJECT.search(reply)
    text = reply[start.start() if start else 0 :].rstrip("` \n")
    if text.count("{") > text.count("}") and text.count('"') % 2:
        return None
    try:
        found = json_repair.loads(text[: text.rfind("}") + 1] or text)
    except (ValueError, RecursionError):
        return None
    for candidate in found if isinstance(found, list) else [found]:
        with suppress(ValidationError):
            return schema.model_validate_json(json.dumps(candidate))
    return None
