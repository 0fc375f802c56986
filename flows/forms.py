"""The fields of the forms from which the Prefect UI starts a run: plain labels, and limits."""

from datetime import date
from typing import Annotated, Any

from pydantic import Field

from cloudir.records import Mode, Split, Task, Tier


def label(title: str, **limits: Any) -> Any:
    """Prefect overwrites a field's own title, and names no limit that stands inside `anyOf`."""
    return Field(json_schema_extra={"title": title, **limits})


_NAME = {"type": "string", "minLength": 1}

Models = Annotated[list[str] | None, label("Models", items=_NAME)]
Sources = Annotated[list[str] | None, label("Sources", items=_NAME)]
OneTask = Annotated[Task | None, label("Task")]
OneMode = Annotated[Mode | None, label("Mode")]
OneSplit = Annotated[Split | None, label("Split")]
Tiers = Annotated[list[Tier] | None, label("Label tiers")]
FailureType = Annotated[str | None, label("Type of failure")]
Release = Annotated[str | None, label("Release")]
Since = Annotated[date | None, label("Earliest day")]
Until = Annotated[date | None, label("Latest day")]
Limit = Annotated[int | None, label("Number of newest items", minimum=1)]
Sample = Annotated[int | None, label("Number of items to draw", minimum=1)]
Reparse = Annotated[bool, label("Parse stored pages again")]
Wait = Annotated[bool, label("Wait for batches")]
