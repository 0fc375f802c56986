"""The forms from which the Prefect UI starts a run: plain labels, limits, and answers."""

import re
from collections.abc import Callable
from datetime import date
from functools import wraps
from typing import Annotated, Any, ParamSpec

from prefect import get_run_logger
from prefect.context import FlowRunContext
from prefect.states import Failed
from pydantic import Field

from cloudir.errors import CloudirError

_Parameters = ParamSpec("_Parameters")
_LABELS = {
    "--model": "Models",
    "--source": "Sources",
    "--since": "Earliest day",
    "--until": "Latest day",
    "--reparse": "Parse stored pages again",
    "--task": "Task",
    "--mode": "Mode",
    "--limit": "Number of newest items",
    "--sample": "Number of items to draw",
    "--release": "Release",
    "--wait": "Wait for batches",
    "--split": "Split",
    "--tier": "Label tiers",
    "--failure-type": "Type of failure",
    "--judge": "Judge",
}


def field(option: str, **limits: Any) -> Any:
    """Prefect overwrites a field's own title, and names no limit that stands inside `anyOf`."""
    return Field(json_schema_extra={"title": _LABELS[option], **limits})


_NAME = {"type": "string", "minLength": 1}

Models = Annotated[list[str] | None, field("--model", items=_NAME)]
Sources = Annotated[list[str] | None, field("--source", items=_NAME)]
Since = Annotated[date | None, field("--since")]
Reparse = Annotated[bool, field("--reparse")]


def is_deployed() -> bool:
    """Whether a form or a schedule started this very flow, and not a command or another flow."""
    context = FlowRunContext.get()
    return bool(context and context.flow_run and context.flow_run.deployment_id)


def in_own_words(message: str) -> str:
    """With the forms' labels in place of a command's options."""
    return re.sub(
        r"(?<!\S)--[a-z-]+", lambda m: f'"{_LABELS[m[0]]}"' if m[0] in _LABELS else m[0], message
    )


def answered(flow: Callable[_Parameters, Any]) -> Callable[_Parameters, Any]:
    """A deployment's run fails with the message that the command prints, in the form's words."""

    @wraps(flow)
    def run(*arguments: _Parameters.args, **named: _Parameters.kwargs) -> Any:
        try:
            return flow(*arguments, **named)
        except CloudirError as error:
            if not is_deployed():
                raise
            get_run_logger().error("%s", message := in_own_words(str(error)))
            return Failed(message=message)

    return run
