"""What a model lacks before it can run on this machine."""

import os
import re
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cloudir.settings import Settings
from cloudir.settings.evaluation import VLLM_INSTALLATION
from cloudir.settings.models import ModelSettings

_DRIVER_FOR_CUDA_13 = 580


class Gpu(NamedTuple):
    gigabytes: float
    driver: int


def unmet_requirements(settings: Settings, name: str) -> dict[str, str]:
    """Each thing that it lacks, and what to do about that."""
    model = settings.models[name]
    if model.is_retired:
        return {f"retired on {model.retired}": "Set enabled = false."}
    lacks = {}
    if model.api_key_env and not os.environ.get(model.api_key_env):
        lacks[model.api_key_env] = f"Set the variable {model.api_key_env}."
    if model.needs_gpu and model.backend == "vllm":
        if not settings.evaluation.vllm.program:
            lacks["vLLM"] = f"Install vLLM: {VLLM_INSTALLATION}."
        lacks |= _unmet_by_gpus(model)
    if model.needs_gpu and model.gated and not _has_hub_token():
        lacks["HF_TOKEN"] = "Set the variable HF_TOKEN."
    return lacks


def _unmet_by_gpus(model: ModelSettings) -> Iterator[tuple[str, str]]:
    count, elsewhere = model.tensor_parallel_size, "or set base_url or dask_scheduler"
    if len(gpus()) < count:
        lack = f"{count} GPUs" if count > 1 else "a GPU"
        yield lack, f"It needs {lack}: lower tensor_parallel_size, {elsewhere}."
        return
    # Each GPU takes an equal part of the model, so the smallest decides.
    sizes = sorted((gpu.gigabytes for gpu in gpus() if gpu.gigabytes), reverse=True)[:count]
    if sizes and sizes[-1] * count < model.gpu_gigabytes:
        lack = f"{model.gpu_gigabytes:g} GB of GPU memory (has {sizes[-1] * count:.0f})"
        yield lack, f"It needs {lack}: raise tensor_parallel_size, {elsewhere}."
    if 0 < (driver := gpus()[0].driver) < _DRIVER_FOR_CUDA_13:
        lack = f"NVIDIA driver {_DRIVER_FOR_CUDA_13} for CUDA 13 (has {driver})"
        yield lack, f"vLLM needs {lack}: update the driver."


@cache
def gpus() -> list[Gpu]:
    """By the driver's own tool, since torch takes seconds to import."""
    query = "--query-gpu=memory.total,driver_version", "--format=csv,noheader,nounits"
    try:
        listed = subprocess.check_output(["nvidia-smi", *query], text=True, timeout=10)
    except (OSError, subprocess.SubprocessError):
        return []
    # A GPU that shares the system's memory gives "[N/A]" as its own.
    rows = re.findall(r"^(\d*).*, (\d+)\.", listed, re.MULTILINE)
    return [Gpu(int(mebibytes or 0) * 2**20 / 1e9, int(driver)) for mebibytes, driver in rows]


def _has_hub_token() -> bool:
    hub = Path(os.environ.get("HF_HOME") or "~/.cache/huggingface").expanduser()
    return bool(os.environ.get("HF_TOKEN")) or (hub / "token").exists()
