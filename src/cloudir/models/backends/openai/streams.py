"""Join a streamed reply into the one that the server would otherwise have sent."""

import json
from collections import defaultdict
from typing import Any

from cloudir.models.backends.openai.refusals import CallError


def joined(content: bytes) -> dict[str, Any]:
    """Without the choices that broke off. An error among the events is raised."""
    choices: dict[int, dict[str, Any]] = defaultdict(
        lambda: {"message": {}, "logprobs": {"content": []}}
    )
    lines = (line.removeprefix(b"data:").strip() for line in content.splitlines())
    events = [line for line in lines if line.startswith(b"{") or line == b"[DONE]"]
    usage = None
    for event in (json.loads(e.decode(errors="replace")) for e in events if e != b"[DONE]"):
        if event.get("error"):
            raise CallError.of(200, event["error"], {})
        usage = event.get("usage") or usage
        for part in event.get("choices") or ():
            _add(choices[part.get("index") or 0], part)
    has_ended = events[-1] == b"[DONE]"
    whole = [each for _, each in sorted(choices.items()) if has_ended or "finish_reason" in each]
    return {"choices": whole, "usage": usage}


def _add(choice: dict[str, Any], part: dict[str, Any]) -> None:
    message, delta = choice["message"], part.get("delta")
    for field, more in (part.get("message") or {} if delta is None else delta).items():
        so_far = message.get(field)
        if not so_far or delta is None:
            message[field] = more
        elif more and isinstance(more, str | list):
            is_alike = type(more) is type(so_far)
            message[field] = so_far + more if is_alike else _parts(so_far) + _parts(more)
    choice["logprobs"]["content"] += (part.get("logprobs") or {}).get("content") or []
    choice |= {key: part[key] for key in ("finish_reason", "native_finish_reason") if part.get(key)}


def _parts(content: str | list[Any]) -> list[Any]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content
