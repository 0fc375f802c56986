"""A configured model in the part of labeller or condenser."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from cloudir.errors import Problem
from cloudir.models.json_model import consult
from cloudir.models.request import Message
from cloudir.records import content_hash
from cloudir.settings import Settings
from cloudir.store.live import Store

_Form = TypeVar("_Form", bound=BaseModel)


@dataclass(frozen=True)
class Reader:
    """`version` changes with the model and its instructions; `sources` are those it may read."""

    settings: Settings
    name: str
    purpose: str
    version: str
    sources: list[str]
    problems: list[Problem] = field(default_factory=list)

    def ask(self, questions: Sequence[tuple[str, str]], form: type[BaseModel]) -> list[str | None]:
        """The reply to each pair of instructions and text; None where there is none yet."""
        talks = [[Message("system", told), Message("user", text)] for told, text in questions]
        return consult(self.settings, self.name, self.purpose, talks, form, self.problems.append)


def appoint(settings: Settings, name: str | None, purpose: str, brief: object) -> Reader | None:
    if name is None:
        return None
    model = settings.chosen_models([name])[name]
    with Store(settings.home).transaction() as session:
        known = session.rows("labelling.sources")
    sources = [row["source"] for row in known if settings.may_read(name, **row)]
    version = f"{name}@{content_hash(model.model, model.version, brief)[:6]}"
    return Reader(settings, name, purpose, version, sources)


def filled_in(form: type[_Form], reply: str) -> _Form | None:
    """The reply's JSON object, whatever fence or chatter is around it, if it fits the form."""
    try:
        return form.model_validate_json(reply[reply.find("{") : reply.rfind("}") + 1])
    except ValidationError:
        return None
