"""What a failed call is about, and what to tell the user.

A status does not say: 403 is sent for a bad key, for a parameter and for a flagged prompt. So the
server's words are read first, and the status decides only where they say nothing.
"""

import re
import time
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Literal, NamedTuple, Self
from urllib.parse import urlsplit

from cloudir.models.request import Outcome, Request
from cloudir.settings.models import ModelSettings

About = Literal["key", "model", "parameter", "prompt", "rate", "network", "server"]


class Cause(NamedTuple):
    """It applies to a reply that has one of the `statuses` and, if there are any, the `words`.

    A prompt with an `outcome` will be refused again, so that is stored as its answer.
    """

    about: About
    statuses: Container[int]
    words: str
    advice: str
    outcome: Outcome | None = None


# How a refusal names each part of a request that can be changed or left out.
NAMED_BY = {
    "store": r"\bstore\b",
    "cap": r"max_completion_tokens",
    "stream_options": r"stream_options|include_usage",
    "stream": r"\bstream(?:ing)?\W+(?:mode|only|param|call|request|must|is required|true)"
    r"|(?:only|requires?|must|enable)\b[^.]{0,30}\bstream",
    "top_logprobs": r"top_logprobs",
    "logprobs": r"log.?prob",
    "response_format": r"response.?format|json.?(?:schema|mode|validate)|structured.output",
    "seed": r"\bseed\b",
    "temperature": r"\btemperature\b",
    "system": r"system (?:role|message|prompt)|role\W+system|developer instruction|must alternate",
    "n": r"(?<![\w\\])n\b|n_cmpl|completion choice|candidate",
}

NO_REPLY = 0
_GATEWAY_TIMEOUTS = 408, 499, 504, 524
_ANY = range(200, 600)
# Gateways pass a host's refusal on as 500, or inside a 200.
_REFUSALS = (200, 400, 403, 404, 413, 422, 424, 451, 500, 501)

_SEE = "To see the server's message, run: cloudir models check {name}"
_CREDIT = "The account at {server} has no credit. Add some, then run this again."
_KEY = "{server} refused access (HTTP {status}). {key}."
_MODEL = (
    "{server} does not serve {model} at this address (HTTP {status}). Check model and base_url "
    "or, if its vendor has retired it, set retired to the day."
)
_BLOCK = "{server} has blocked this account. Ask its vendor, or run this again later. " + _SEE
_RATE = "{server} keeps throttling. Run this again later, or lower concurrency."
_PARAMETER = "{server} refuses a parameter (HTTP {status}). Check extra_body. " + _SEE
_OTHER = "{server} replied with HTTP {status}. " + _SEE

CAP = Cause(
    "prompt",
    _REFUSALS,
    r"max_(?:\w+_)?tokens\W+\d*\W*(?:is too large|must be (?:less|at most|<=)|cannot be greater)"
    r"|range of max_tokens|maximum allowed number of output tokens",
    "{server} has too little room for the answer and its thinking. Lower thinking_tokens, or start "
    "the server with a longer context.",
)
_OTHER_API = Cause(
    "model",
    (*_REFUSALS, 405),
    r"/responses\b|responses.? (?:api|endpoint)|not a chat model|unsupported.api.for.model"
    r"|chatCompletion operation does not work",
    "{server} serves {model} only through another API, such as the Responses API, and CloudIR Live "
    "uses Chat Completions. Name another model, or a gateway that translates between the two.",
)
UNNAMED_PARAMETER = Cause(
    "parameter",
    (400, 403, 404, 422),
    r"\b(?:param(?:eter)?|argument|extra (?:input|field))s?\b",
    _PARAMETER,
)
UNEXPLAINED = Cause("prompt", (400, 422), "", _OTHER)

# The first that applies is the cause.
_CAUSES = (
    Cause("server", [NO_REPLY], r"^timed out", "{server} gave no reply in {timeout:g} seconds. "
          "Raise timeout."),
    Cause("prompt", [NO_REPLY], r"^too large", "{server} sent a reply that is too large to be one "
          "model's answers. Check base_url."),
    Cause("network", [NO_REPLY], r"CERTIFICATE_VERIFY", "The certificate of {server} is not "
          "trusted. If your company has its own authority, name its file in SSL_CERT_FILE."),
    Cause("network", [NO_REPLY], "", "{server} cannot be reached. Start the server, or check "
          "base_url and, behind a proxy, HTTPS_PROXY and NO_PROXY."),
    Cause("network", [407], "", "The proxy wants a password. Put it in HTTPS_PROXY."),

    Cause("key", _ANY, r"insufficient.(?:quota|balance|credit|funds)|credit.balance"
          r"|billing.(?:hard.limit|not.active)|spending limit|key limit exceeded", _CREDIT),
    Cause("key", range(200, 429), r"(?:invalid|incorrect|missing).(?:x.)?api.?key|authentication"
          r"|api.?key.{0,12}(?:not valid|invalid|expired|revoked)|unsupported.country"
          r"|location is not supported|account.{0,20}(?:deactivated|suspended)", _KEY),
    # It may speak of safety, as a refusal of one prompt does.
    Cause("key", range(200, 429), r"(?s)\A(?!.*flagged).*cyber.policy"
          r"|\b(?:account|organi[sz]ation|project|access|key)\b[^.]{0,40}\b(?:been|is|was) "
          r"(?:\w+ly )?(?:limited|restricted|suspended|disabled|revoked|terminated|banned)\b"
          r"(?!.*rate.?limit)", _BLOCK),

    Cause("prompt", (200, 400, 403, 422, 451),
          r"content.?(?:filter|policy|management|exists risk|violat)|invalid_prompt|flagged"
          r"|moderation|inappropriate|data.?inspection|prohibited.content|\bsafety\b"
          r"|guardrail.intervened|usage (?:polic|guideline)|sensitive (?:content|words)",
          _OTHER, "filtered"),
    # With these statuses the filter itself may be down, so only its verdict counts.
    Cause("prompt", (401, 424, 500, 502), r"content.?policy.?violation|prohibited.content"
          r"|(?:blocked|flagged) by \w* ?(?:content|moderation|safety)", _OTHER, "filtered"),
    Cause("prompt", _REFUSALS, r"could not finish the message|(?:output limit|max_tokens) was "
          r"reached", _OTHER, "cut_off"),
    Cause("prompt", (413, 429), r"request too large for", "A prompt is larger than the account at "
          "{server} may send in a minute. Raise that limit, or lower samples_per_request."),
    Cause("prompt", _REFUSALS, r"context.(?:length|window|size|limit)|max.model.len"
          r"|maximum (?:model|input|prompt) length|(?:prompt|input) (?:is )?too long"
          r"|input token count|reduce the length|tokens \+ .?max_new_tokens"
          r"|range of input length|exceeded model token limit|prompt exceeds max"
          r"|max_tokens must be at least 1",  # vLLM, when a prompt fills the context exactly
          _OTHER, "too_long"),
    CAP,

    _OTHER_API,
    Cause("model", _REFUSALS, r"model.?not.?found|deployment.?not.?found|decommissioned"
          r"|(?:no such|unknown|invalid|access to(?: the| this)?) model|not a valid model"
          r"|model \S+ (?:does not exist|(?:is |was )?not found)", _MODEL),
    Cause("parameter", _REFUSALS, "|".join(NAMED_BY.values()), _PARAMETER),
    Cause("parameter", (401, 402), NAMED_BY["logprobs"], _PARAMETER),
    UNNAMED_PARAMETER,
    Cause("rate", _ANY, r"rate.?limit|too many requests", _RATE),

    Cause("key", [402], "", _CREDIT),
    Cause("key", [401], "", _KEY),
    Cause("prompt", [403], "", _KEY),  # a firewall may block one report for its log lines
    Cause("model", (*range(300, 400), 404, 405, 410), "", _MODEL),
    Cause("rate", (429, 529), "", _RATE),
    Cause("prompt", [413], "", _OTHER, "too_long"),
    Cause("server", [200], "", "{server} replied with no answers. " + _SEE),
    Cause("server", (408, 409, 424, *range(498, 600)), "", _OTHER),
    UNEXPLAINED,
    Cause("prompt", range(1000), "", _OTHER),
)  # fmt: skip

_CONTEXT = re.compile(r"(?:(?:context|model).(?:len\w*|window|size)\D{0,20}|<= )(\d+)", re.I)
_ONLY_RESPONSES = re.compile(r"^(?:gpt-|o\d)[\w.-]*-(?:pro|codex)\b")
# Under these keys a server repeats the prompt or an answer, whose words say nothing of the cause.
_QUOTATIONS = {
    "input", "flagged_input", "messages", "body", "content", "logprobs", "failed_generation",
}  # fmt: skip
_SHORTEST_QUOTATION, _LONGEST_MESSAGE = 6, 4000


@dataclass
class CallError(Exception):
    """A call that gave no answers. `message` is the server's."""

    status: int
    message: str
    param: str | None = None
    retry_after: float | None = None
    request: Request | None = None
    model: ModelSettings | None = None
    was_sent: bool = True

    @classmethod
    def of(cls, status: int, error: object, headers: Mapping[str, str]) -> Self:
        param = error.get("param") if isinstance(error, dict) else None
        return cls(status, " ".join(_words(error)), param, _retry_after(headers))

    @cached_property
    def words(self) -> str:
        """The message without what we sent, since a report may itself speak of a bad key."""
        if self.message.lstrip().startswith("<"):  # a gateway's page, which is not about the call
            return ""
        words, sent = self.message, [self.model.model] if self.model else []
        for each in self.request.messages if self.request else ():
            sent += each.content, repr(each.content)[1:-1]
        for text in sent:
            words = words.replace(text, "_") if len(text) >= _SHORTEST_QUOTATION else words
        return words[:_LONGEST_MESSAGE]

    @cached_property
    def cause(self) -> Cause:
        cause = next(
            each
            for each in _CAUSES
            if self.status in each.statuses and re.search(each.words, self.words, re.I)
        )
        if self.status == 404 and self.model and _ONLY_RESPONSES.search(self.model.model):
            return _OTHER_API
        return CAP if cause.outcome == "too_long" and self._cap_fills_the_context() else cause

    def _cap_fills_the_context(self) -> bool:
        """Then the prompt would fit, and must not be stored as too long."""
        if not (self.request and self.model):
            return False
        prompt, thinking = self.request.prompt_tokens, self.model.thinking_tokens
        if stated := _CONTEXT.search(self.words):
            return prompt < int(stated[1]) < 2 * (self.request.sampling.max_tokens + thinking)
        return prompt < thinking

    @property
    def stops_the_model(self) -> bool:
        """Once its tries are used up. Other failures leave the next prompt a chance."""
        return self.cause.about in ("key", "model", "rate", "network")

    @property
    def may_pass(self) -> bool:
        return self.cause.about in ("rate", "network", "server") or (
            self.cause.about == "parameter" and self.status in (200, 500)
        )

    @property
    def may_be_billed(self) -> bool:
        """The model may have done the work, though neither answers nor usage came back."""
        is_unreadable = self.status == 200 and self.cause.about == "server"
        is_lost = self.was_sent and self.status in (NO_REPLY, *_GATEWAY_TIMEOUTS)
        return is_lost or is_unreadable or self.cause.outcome == "cut_off"

    def explain(self, name: str, model: ModelSettings) -> str:
        """A message for the user. It leaves out the server's, which may quote a report."""
        return self.cause.advice.format(
            name=name,
            model=model.model,
            server=urlsplit(model.base_url or "").netloc.rpartition("@")[2],
            status=self.status,
            timeout=model.timeout,
            key=f"Check the key in {model.api_key_env}" if model.api_key_env else "Set api_key_env",
        )


def _words(error: object) -> Iterator[str]:
    if isinstance(error, dict):
        error = [value for key, value in error.items() if key not in _QUOTATIONS]
    if isinstance(error, list):
        for part in error:
            yield from _words(part)
    elif error:
        yield str(error)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
