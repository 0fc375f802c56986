"""What a failed call means, and what to tell the user."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Literal, Self
from urllib.parse import urlsplit

from cloudir.models.request import Outcome, Workload

Kind = Literal["fatal", "throttled", "unreachable", "transient", "rejected"]

_NO_CREDIT = re.compile(r"insufficient_quota|credit.balance|billing_hard_limit", re.I)
_BAD_KEY = re.compile(r"invalid_api_key|API.key.(?:not valid|invalid)", re.I)
# A prompt that is refused for what it is will be refused again, so that is its outcome.
_OUTCOMES: dict[Outcome, re.Pattern[str]] = {
    "filtered": re.compile(r"content_filter|content_policy|invalid_prompt", re.I),
    "too_long": re.compile(
        r"context.(?:length|window|size)|max.model.len|maximum (?:model|input) length"
        r"|prompt is too long|input token count"
        r"|max_tokens must be at least 1",  # vLLM, when a prompt fills the context exactly
        re.I,
    ),
}


@dataclass
class CallError(Exception):
    """A call that gave no answers. `message` is the server's, and `status` is 0 without a reply."""

    status: int
    message: str
    param: str | None = None
    retry_after: float | None = None
    timed_out: bool = False

    @classmethod
    def of(cls, status: int, error: object, headers: Mapping[str, str]) -> Self:
        if not isinstance(error, dict):
            return cls(status, str(error or ""), None, _retry_after(headers))
        words = " ".join(str(value) for value in error.values() if value)
        return cls(status, words, error.get("param"), _retry_after(headers))

    @property
    def outcome(self) -> Outcome | None:
        found = (name for name, words in _OUTCOMES.items() if words.search(self.message))
        return next(found, None) if self.status in (400, 413, 422) else None

    @property
    def kind(self) -> Kind:
        if self._lacks_credit or self._lacks_key or self.status in (404, 405, *range(300, 400)):
            return "fatal"
        if self.status in (429, 529):
            return "throttled"
        if not self.status:
            return "transient" if self.timed_out else "unreachable"
        return "transient" if self.status in (200, 408, 409) or self.status >= 500 else "rejected"

    def explain(self, workload: Workload) -> str:
        """A message for the user. It leaves out the server's, which may quote a report."""
        model = workload.model
        server = urlsplit(model.base_url or "").netloc.rpartition("@")[2]
        if self._lacks_credit:
            return f"The account at {server} has no credit. Add some, then run this again."
        if self._lacks_key:
            advice = f"Check the key in {model.api_key_env}" if model.api_key_env else None
            return f"{server} refused access (HTTP {self.status}). {advice or 'Set api_key_env'}."
        if self.kind == "fatal":
            return (
                f"{server} does not serve {model.model} at this address (HTTP {self.status}). "
                "Check model and base_url or, if its vendor has retired it, set retired to the day."
            )
        if self.kind == "throttled":
            return f"{server} keeps throttling. Run this again later, or lower concurrency."
        if self.kind == "unreachable":
            return f"{server} could not be reached. Check base_url, and that the server is up."
        if self.timed_out:
            return f"{server} gave no reply in {model.timeout:g} seconds. Raise timeout."
        what = "no answers" if self.status == 200 else f"HTTP {self.status}"
        check = f"cloudir models check {workload.name}"
        return f"{server} replied with {what}. To see the server's message, run: {check}"

    @property
    def _lacks_credit(self) -> bool:
        return self.status == 402 or bool(_NO_CREDIT.search(self.message))

    @property
    def _lacks_key(self) -> bool:
        return self.status in (401, 403) or bool(_BAD_KEY.search(self.message))


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
