"""The fields of the forms from which the Prefect UI starts a run: plain labels, and limits."""

from datetime import date
from typing import Annotated, Any

from pydantic import Field


def label(title: str, **limits: Any) -> Any:
    """Prefect overwrites a field's own title, and names no limit that stands inside `anyOf`."""
    return Field(json_schema_extra={"title": title, **limits})


_NAME = {"type": "string", "minLength": 1}

Models = Annotated[list[str] | None, label("Models", items=_NAME)]
Sources = Annotated[list[str] | None, label("Sources", items=_NAME)]
Since = Annotated[date | None, label("Earliest day")]
Reparse = Annotated[bool, label("Parse stored pages again")]
