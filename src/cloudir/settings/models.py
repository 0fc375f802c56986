"""`[models.NAME]`: who answers."""

from datetime import date
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, PositiveInt, model_validator

from cloudir.records import MODES, Mode
from cloudir.settings.section import Section, WebAddress

BASELINES = ("constant", "copy-input", "nearest-incident")

BUILT_IN_MODELS: dict[str, dict[str, Any]] = {
    **{name: {"backend": "baseline", "model": name, "modes": ["zero-shot"]} for name in BASELINES},
    "smollm2-135m": {
        "backend": "transformers",
        "model": "HuggingFaceTB/SmolLM2-135M-Instruct",
        "cutoff": "2024-11-01",
        "open_weights": True,
    },
}


class ModelSettings(Section):
    backend: Literal["openai", "transformers", "baseline"]
    model: str
    base_url: WebAddress | None = None
    api_key_env: str | None = None
    headers: dict[str, str] = Field(default={}, repr=False)
    enabled: bool = True
    modes: tuple[Mode, ...] = MODES
    limit: PositiveInt | None = None
    cutoff: date | None = None
    open_weights: bool = False
    concurrency: PositiveInt = 8
    samples_per_request: PositiveInt = 10

    @property
    def is_local(self) -> bool:
        host = urlsplit(self.base_url).hostname if self.base_url else "localhost"
        return host in ("localhost", "127.0.0.1", "::1")

    @model_validator(mode="after")
    def _check_backend(self) -> Self:
        if self.backend == "openai" and not self.base_url:
            raise ValueError(
                'the openai backend needs base_url, such as "http://127.0.0.1:8000/v1"'
            )
        if self.backend == "baseline" and self.model not in BASELINES:
            raise ValueError(f"the baselines are {', '.join(BASELINES)}")
        return self
