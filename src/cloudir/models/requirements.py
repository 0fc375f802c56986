"""What a model lacks before it can run on this machine."""

import os
import subprocess
from functools import cache
from pathlib import Path

from cloudir.settings import Settings


def unmet_requirements(settings: Settings, name: str) -> list[str]:
    model = settings.models[name]
    if model.is_retired:
        return [f"retired on {model.retired}"]
    lacks = []
    if model.api_key_env and not os.environ.get(model.api_key_env):
        lacks.append(model.api_key_env)
    if model.needs_gpu and model.backend == "vllm":
        if not settings.evaluation.vllm.program:
            lacks.append("vLLM")
        if (count := model.tensor_parallel_size) > gpu_count():
            lacks.append(f"{count} GPUs" if count > 1 else "a GPU")
    if model.needs_gpu and model.gated and not _has_hub_token():
        lacks.append("HF_TOKEN")
    return lacks


@cache
def gpu_count() -> int:
    """By the driver's own tool, since torch takes seconds to import."""
    try:
        listed = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, timeout=10)
    except (OSError, subprocess.TimeoutExpired):
        return 0
    return sum(line.startswith("GPU ") for line in listed.stdout.splitlines())


def _has_hub_token() -> bool:
    hub = Path(os.environ.get("HF_HOME") or "~/.cache/huggingface").expanduser()
    return bool(os.environ.get("HF_TOKEN")) or (hub / "token").exists()
