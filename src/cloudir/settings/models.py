"""`[models.NAME]`: the models that can be evaluated."""

import re
import tomllib
from datetime import UTC, date, datetime
from importlib.resources import files
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    Field,
    JsonValue,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from cloudir.records import EVIDENCE_MODES, Mode, content_hash
from cloudir.settings.evaluation import Prompts
from cloudir.settings.section import Section, WebAddress

MOST_ANSWERS = 100
BASELINES = ("constant", "copy-input", "nearest-incident")
# The baselines of the modes evidence and agent. They answer whenever one of those is asked.
EVIDENCE_BASELINES = ("copy-findings", "last-change")

BUILT_IN_MODELS: dict[str, dict[str, Any]] = {
    **{name: {"backend": "baseline", "model": name, "modes": ["zero-shot"]} for name in BASELINES},
    **{n: {"backend": "baseline", "model": n, "modes": EVIDENCE_MODES} for n in EVIDENCE_BASELINES},
    **tomllib.loads((files(__package__) / "models.toml").read_text(encoding="utf-8")),
}


class Prices(Section):
    """Dollars for a million tokens."""

    input: NonNegativeFloat
    output: NonNegativeFloat
    cached: NonNegativeFloat | None = None


# As dear as the dearest of the usual hosted models, so that a forgotten price passes no budget.
_ASSUMED_PRICES = Prices(input=15, output=75)


class ModelSettings(Section):
    backend: Literal["openai", "vllm", "transformers", "python", "baseline"]
    enabled: bool = True
    modes: tuple[Mode, ...] = ("zero-shot", "icl")
    limit: PositiveInt | None = None

    # What changes the answers
    model: str
    function: str | None = None
    version: str = ""
    thinking_tokens: NonNegativeInt = 0
    extra_body: dict[str, JsonValue] = Field(default={})
    answers: int | None = Field(default=None, ge=1, le=MOST_ANSWERS)
    prompts: Prompts = Prompts()

    # How it is reached
    base_url: WebAddress | None = None
    api_key_env: str | None = None
    headers: dict[str, str] = Field(default={}, repr=False)
    concurrency: PositiveInt = 8
    samples_per_request: PositiveInt = 10
    max_tokens_field: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    timeout: PositiveFloat = 600
    context_length: PositiveInt | None = None
    batch: bool = False

    # How vLLM is started
    tensor_parallel_size: PositiveInt = 1
    reasoning_parser: str | None = None
    vllm_arguments: tuple[str, ...] = ()
    gpu_gigabytes: NonNegativeFloat = 0

    # What is known of it
    prices: Prices | None = None
    cutoff: date | None = None
    retired: date | None = None
    open_weights: bool = False
    gated: bool = False

    @property
    def is_local(self) -> bool:
        """Whether its prompts surely stay here. A server at any address may forward them."""
        return self.backend == "baseline" or self.needs_gpu

    @property
    def identity(self) -> tuple[object, ...]:
        """What keys its answers. The address does not, so that a server can move."""
        engine = "server" if self.backend in ("openai", "vllm") else self.function or self.backend
        return engine, self.model, self.version, self.thinking_tokens, self.extra_body

    @property
    def server(self) -> str:
        """A hash of what else may decide which weights answer to the name in `model`."""
        return content_hash(self.base_url, self.headers, self.vllm_arguments)

    @property
    def budget_prices(self) -> Prices | None:
        """Its own or, if its server may be sent a key, high ones."""
        address = urlsplit(self.base_url or "")
        in_address = address.username or re.search("key|token|code|sig|auth", address.query, re.I)
        has_key = self.api_key_env or self.headers or in_address
        return self.prices or (_ASSUMED_PRICES if has_key else None)

    @property
    def is_on_loopback(self) -> bool:
        return urlsplit(self.base_url or "").hostname in ("localhost", "127.0.0.1", "::1")

    @property
    def needs_gpu(self) -> bool:
        """Whether we load its weights ourselves, onto the GPU if there is one."""
        return self.backend in ("vllm", "transformers") and not self.base_url

    @property
    def is_retired(self) -> bool:
        return self.retired is not None and self.retired <= datetime.now(UTC).date()

    @field_validator("api_key_env")
    @classmethod
    def _check_variable(cls, name: str | None) -> str | None:
        # Messages name the variable, so a key pasted here would be shown.
        if name and not name.isidentifier():
            raise ValueError('give the name of a variable, such as "MY_KEY", and not the key')
        return name

    @model_validator(mode="before")
    @classmethod
    def _name_after_function(cls, entry: object) -> object:
        if isinstance(entry, dict) and (entry.get("backend") == "python" or "function" in entry):
            return {"model": entry.get("function", "")} | entry
        return entry

    @model_validator(mode="after")
    def _check_backend(self) -> Self:
        names_function = re.fullmatch(r"[\w.]+:[\w.]+", self.function or "")
        if not names_function if self.backend == "python" else self.function:
            raise ValueError('backend = "python" and function = "module:name" go together')
        if self.backend == "python" and self.budget_prices:
            raise ValueError("the budget cannot count what a function spends; remove prices or key")
        if self.backend == "openai" and not self.base_url:
            raise ValueError(
                'the openai backend needs base_url, such as "http://127.0.0.1:8000/v1"'
            )
        if self.backend == "transformers" and self.base_url:
            raise ValueError('to use base_url, also set backend = "openai" or "vllm"')
        if self.batch and self.backend != "openai":
            raise ValueError('batch = true needs backend = "openai"')
        if self.backend == "baseline" and (self.answers or self.prompts != Prompts()):
            raise ValueError("a baseline reads no prompt, and has its own number of answers")
        if self.backend == "baseline" and self.model not in BASELINES + EVIDENCE_BASELINES:
            raise ValueError(f"the baselines are {', '.join(BASELINES + EVIDENCE_BASELINES)}")
        return self
