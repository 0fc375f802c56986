"""Ask a configured model for JSON, as a labeller, a condenser or a judge."""

import json
import logging
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, TypeVar

import json_repair
from pydantic import BaseModel, ValidationError

from cloudir.errors import BadInputError, Problem
from cloudir.models import storage
from cloudir.models.request import Message, Request, Sampling
from cloudir.models.sending import Sender
from cloudir.records import content_hash
from cloudir.settings import Settings
from cloudir.settings.models import ModelSettings
from cloudir.store.live import Store

_log = logging.getLogger(__name__)
_Schema = TypeVar("_Schema", bound=BaseModel)
_OBJECT = re.compile(r"""\{\s*(?:["'“}/]|\w+\s*:)""")
_SAMPLING = Sampling(samples=1, temperature=0, max_tokens=1000)


class Prompt(NamedTuple):
    instructions: str
    text: str
    is_private: bool = False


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

    def ask(self, prompts: Sequence[Prompt], schema: type[BaseModel]) -> list[str | None]:
        """Each prompt's reply: unchecked, "" if it was refused, and None if there is none yet."""
        # Some servers ignore `response_format`, so the schema is also given in words.
        shape = json.dumps(schema.model_json_schema())
        rule = f"Reply with nothing but JSON that fits this schema: {shape}"
        requests = [self._request(prompt, rule) for prompt in prompts]
        with self._store.transaction() as session:
            missing = storage.unanswered(session, requests)
        if missing:
            from openai import pydantic_function_tool

            strict = pydantic_function_tool(schema)["function"]["parameters"]
            missing = [replace(request, json_schema=strict) for request in missing]
            self.problems += self._sender.send(self.name, missing)
        with self._store.transaction() as session:
            rows = session.rows("answers.first_texts", requests=[each.key for each in requests])
        texts = {row["request"]: row["text"] for row in rows}
        return [texts.get(request.key) for request in requests]

    def _request(self, prompt: Prompt, rule: str) -> Request:
        # Models that think loop at temperature 0.
        sampling = replace(_SAMPLING, temperature=0.6) if self.model.thinking_tokens else _SAMPLING
        system = Message("system", f"{prompt.instructions}\n\n{rule}")
        messages = [system, Message("user", prompt.text)]
        return Request.to(self.model, self._purpose, messages, sampling, prompt.is_private)


def language_model(settings: Settings, name: str, purpose: str) -> ModelSettings:
    model = settings.chosen_models([name])[name]
    if model.backend == "baseline":
        raise BadInputError(f"{name} is a baseline, and cannot {purpose}. Name a model.")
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
