"""`[evaluation]` and `[scoring]`: how models are asked, and how their answers are scored."""

import shutil
from pathlib import Path
from string import Template
from typing import Annotated, Self

from pydantic import AfterValidator, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from cloudir.settings.section import Section, unknown_name

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
STEPS = 3
VLLM_INSTALLATION = (
    "python3 -m venv ~/.cloudir-vllm && ~/.cloudir-vllm/bin/pip install vllm==0.36.0"
)


def _check_template(text: str) -> str:
    template = Template(text)
    names = set(template.get_identifiers())
    if not template.is_valid() or not names <= {"input", "vendor"}:
        raise ValueError("a prompt may hold only $input and $vendor; write a dollar sign as $$")
    if "input" not in names:
        raise ValueError("a prompt must say where the incident goes; add $input")
    return text.strip()


Prompt = Annotated[str, AfterValidator(_check_template)]


class Prompts(Section):
    root_cause: Prompt | None = None
    mitigation: Prompt | None = None


class VllmSettings(Section):
    command: str = "~/.cloudir-vllm/bin/vllm"
    startup_timeout: PositiveFloat = 3600  # the first start downloads the weights

    @property
    def program(self) -> str | None:
        """Where the command is, if it is installed."""
        return shutil.which(Path(self.command).expanduser())


class EvaluationSettings(Section):
    budget: NonNegativeFloat = 10
    forecasts: bool = True
    prompts: Prompts = Prompts()
    encoder: str = ENCODER
    only_older_examples: bool = True
    leave_one_out: tuple[str, ...] = ()
    steps: PositiveInt = STEPS
    vllm: VllmSettings = VllmSettings()


def _check_metric(name: str) -> str:
    from cloudir.scoring.metrics import DECLARED  # the metrics import this module

    if name not in DECLARED:
        raise ValueError(unknown_name("metric", name, DECLARED)[:-1])
    return name


class ScoringSettings(Section):
    rank_by: Annotated[str, AfterValidator(_check_metric)] = "match"
    bertscore_model: str = "distilbert/distilbert-base-uncased"
    bertscore_layer: PositiveInt = 5
    half_precision: bool = True
    judge: str | None = None
    judge_nightly: bool = False

    @model_validator(mode="after")
    def _check_judge(self) -> Self:
        if self.judge_nightly and not self.judge:
            raise ValueError('judge_nightly needs a judge; add judge = "MODEL"')
        return self
