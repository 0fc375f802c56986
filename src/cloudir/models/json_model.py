"""Ask a configured model for JSON, as a labeller, a condenser or a judge."""

import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

from pydantic import BaseModel

from cloudir.errors import BadInputError, Problem
from cloudir.models import storage
from cloudir.models.backends import generate
from cloudir.models.request import Message, Request, Sampling
from cloudir.models.sending import buy
from cloudir.settings import Settings
from cloudir.store.live import Store

_log = logging.getLogger(__name__)
_SAMPLING = Sampling(samples=1, temperature=0, max_tokens=1000)


def consult(
    settings: Settings,
    model_name: str,
    purpose: str,
    conversations: Sequence[Sequence[Message]],
    schema: type[BaseModel],
    report: Callable[[Problem], None] = _log.warning,
) -> list[str | None]:
    """Each conversation's reply: unchecked, "" if it was refused, and None if there is none yet.

    A model that fails or runs out of budget raises nothing. The reason goes to `report`.
    """
    model, store = settings.chosen_models([model_name])[model_name], Store(settings.home)
    if model.backend == "baseline":
        raise BadInputError(f"{model_name} is a baseline, and cannot {purpose}. Name a model.")
    # Models that think loop at temperature 0.
    sampling = replace(_SAMPLING, temperature=0.6) if model.thinking_tokens else _SAMPLING
    form = json.dumps(schema.model_json_schema())
    requests = [Request.to(model, purpose, _with_form(c, form), sampling) for c in conversations]
    with store.transaction() as session:
        missing = storage.unanswered(session, requests)
    if missing:
        from openai import pydantic_function_tool

        strict = pydantic_function_tool(schema)["function"]["parameters"]
        missing = [replace(request, json_schema=strict) for request in missing]
        for problem in buy(settings, model_name, missing, generate):
            report(problem)
    with store.transaction() as session:
        rows = session.rows("answers.first_texts", requests=[request.key for request in requests])
    texts = {row["request"]: row["text"] for row in rows}
    return [texts.get(request.key) for request in requests]


def _with_form(conversation: Sequence[Message], form: str) -> list[Message]:
    """Some servers ignore `response_format`, so the schema is also told in words."""
    instructions = [message.content for message in conversation if message.role == "system"]
    instructions.append(f"Reply with nothing but JSON that fits this schema: {form}")
    turns = [message for message in conversation if message.role != "system"]
    return [Message("system", "\n\n".join(instructions)), *turns]
