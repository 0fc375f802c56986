"""What every table of the settings file shares: its types, and the messages about mistakes."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints, ValidationError

from cloudir.errors import BadInputError


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


def web_address(text: str) -> str:
    parts = urlsplit(text)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError(f"{text!r} is not a web address; write it as https://host/path")
    return text.rstrip("/")


WebAddress = Annotated[str, AfterValidator(web_address)]
_NAME = r"[A-Za-z0-9][A-Za-z0-9._-]*"
Name = Annotated[str, StringConstraints(pattern=f"^{_NAME}$")]


_ADVICE = {
    "extra_forbidden": "there is no such setting; check its spelling or remove it",
    "missing": "this setting is required; add it",
    "model_type": "this must be a table; write it as a [heading] with its settings below",
    "dict_type": "this must be a table; write it as a [heading] with its settings below",
    "tuple_type": 'this must be a list; write it in brackets, as ["..."]',
    "string_pattern_mismatch": "a name may hold only letters, digits, dots, dashes and underscores",
}
# Settings that an earlier version had, and what to write in their place.
_GONE = {
    "labelling.condenser": (
        "condenser is gone, since a labeller now writes the whole case. Delete that line and, to "
        'have the model write cases, write labeller = "{}" under [labelling]'
    ),
    "scoring.match_weights": "match_weights is gone, since there is one match. Delete that line",
}


def explain(path: Path, error: ValidationError) -> str:
    lines = []
    for mistake in error.errors():
        place = ".".join(str(part) for part in mistake["loc"] if part != "[key]")
        advice = _ADVICE.get(mistake["type"], mistake["msg"].removeprefix("Value error, "))
        advice = _GONE[place].format(mistake["input"]) if place in _GONE else advice
        lines.append(": ".join(filter(None, (str(path), place, advice))) + ".")
    return "\n".join(lines)


def check_new_name(what: str, name: str) -> None:
    if not re.fullmatch(_NAME, name):
        raise BadInputError(
            f"{name!r} cannot name a {what}: use only letters, digits, dots, dashes and "
            "underscores, and start with a letter or a digit."
        )


def unknown_name(what: str, name: str, known: Collection[str]) -> str:
    guess = "".join(f" Did you mean {match}?" for match in get_close_matches(name, known, n=1))
    choices = f"Choose from: {', '.join(sorted(known))}." if known else "There is none yet."
    return f"There is no {what} named {name!r}.{guess} {choices}"


def heading(table: str, name: str) -> str:
    """As it must be written: TOML reads a bare dot as a table inside another."""
    return f'[{table}."{name}"]' if "." in name else f"[{table}.{name}]"
