"""Servers differ in the fields that they take, and say so only by refusing or ignoring them."""

import logging
import re
from typing import Any

from cloudir.models.backends.openai.failures import Failure
from cloudir.models.request import Request
from cloudir.settings.models import ModelSettings

_log = logging.getLogger(__name__)

# How a refusal names each field that can be done without.
_NAMED_BY = {
    "max_tokens": r"max_completion_tokens",
    "top_logprobs": r"top_logprobs",
    "logprobs": r"logprob",
    "response_format": r"response_format|json_schema",
    "seed": r"\bseed\b",
    "temperature": r"\btemperature\b",
    "n": r"(?<![\w\\])n\b|n_cmpl|completion choice|candidate",
}
_GREATEST = re.compile(r"(?:<=|at most|less than or equal to|maximum (?:is|of)|1 and) (\d+)")


class Dialect:
    def __init__(self, name: str, model: ModelSettings) -> None:
        self._name, self._model = name, model
        self._refused = set() if model.max_tokens_field == "max_tokens" else {"max_tokens"}
        self._n = model.samples_per_request

    def body(self, request: Request) -> dict[str, Any]:
        sampling, have = request.sampling, len(request.answers)
        cap = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        body: dict[str, Any] = {
            "model": self._model.model,
            "messages": [vars(message) for message in request.messages],
            "temperature": sampling.temperature,
            cap: sampling.max_tokens + self._model.thinking_tokens,
        }
        # A top-up must not draw the same again. vLLM never does, and a seed crashes its CPU build.
        if have and self._model.backend != "vllm":
            body["seed"] = int(request.key[:7], 16) + have
        if (n := min(sampling.samples - have, self._n)) > 1:  # some refuse even n=1
            body["n"] = n
        if request.json_schema:
            form = {"name": "reply", "strict": True, "schema": request.json_schema}
            body["response_format"] = {"type": "json_schema", "json_schema": form}
        elif "logprobs" not in self._refused:
            body |= {"logprobs": True, "top_logprobs": 1}  # llama.cpp gives none without the 1
        kept = {field: value for field, value in body.items() if field not in self._refused}
        return kept | self._model.extra_body

    def adapt(self, body: dict[str, Any], failure: Failure) -> bool:
        """Learn from a failed call. True if the next body will differ, and is worth sending."""
        if failure.status not in (400, 422, 500, 501):
            return False
        ours = [field for field in _NAMED_BY if field in body.keys() - self._model.extra_body]
        named = [field for field in ours if re.search(_NAMED_BY[field], failure.words, re.I)]
        if not (field := failure.param if failure.param in named else next(iter(named), None)):
            return False
        if field == "n":
            stated = _GREATEST.search(failure.words)
            most = int(stated[1]) if stated else 0
            self._n = min(self._n, most if 0 < most < body["n"] else body["n"] // 2)
        elif field not in self._refused:
            self._refused.add(field)
            _log.warning("%s refuses %s, and is asked without it", self._name, field)
        return True
