"""Load Hugging Face models, on the GPU when there is one that can run them."""

import gc
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from cloudir.errors import DownloadError

if TYPE_CHECKING:
    from functools import _lru_cache_wrapper

_log = logging.getLogger(__name__)
_Loaded = TypeVar("_Loaded")
_LEAST_FREE_BYTES = 3e9  # a scorer's weights, and its largest batch
_caches: list["_lru_cache_wrapper[Any]"] = []


def kept(loader: Callable[..., _Loaded], most: int | None = 1) -> "_lru_cache_wrapper[_Loaded]":
    """Keep what a function loads for its next call, or until `free_gpu`."""
    _caches.append(cached := lru_cache(most)(loader))
    return cached


def free_gpu() -> None:
    if (torch := sys.modules.get("torch")) and torch.cuda.is_available():
        for cached in _caches:
            cached.cache_clear()
        gc.collect()
        torch.cuda.empty_cache()


def device_for(name: str) -> str:
    """torch also calls a GPU available that is full, or too old for its build."""
    import torch

    if not torch.cuda.is_available():
        return "cpu"
    try:
        torch.cuda.empty_cache()
        if torch.cuda.mem_get_info()[0] >= _LEAST_FREE_BYTES:
            torch.ones(1, device="cuda").sum().item()
            return "cuda"
        why = "is full"
    except RuntimeError as error:
        why = "is full" if "out of memory" in str(error) else "is too old for torch, or failed"
    _log.warning("%s runs on the CPU, since the GPU %s", name, why)
    return "cpu"


def load(
    name: str,
    auto_class: str = "AutoModel",
    gpu_dtype: str = "float32",
    revision: str = "main",
    **options: Any,
) -> tuple[Any, Any]:
    """A model's tokenizer and the model, ready for inference."""
    import transformers

    # Most CPUs are far slower at half precision.
    dtype = gpu_dtype if (device := device_for(name)) == "cuda" else "float32"
    with downloading(name):
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=revision)
        model = getattr(transformers, auto_class).from_pretrained(
            name, dtype=dtype, revision=revision, **options
        )
    return tokenizer, model.to(device).eval()


def revision_in_use(name: str) -> str:
    """The commit of a hub's model that this machine has or, if it has none, the newest."""
    from huggingface_hub import hf_hub_download

    with downloading(name):
        with suppress(FileNotFoundError):
            return Path(hf_hub_download(name, "config.json", local_files_only=True)).parent.name
        return Path(hf_hub_download(name, "config.json")).parent.name


@contextmanager
def downloading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise DownloadError(
            f"The model {name} could not be downloaded ({str(error).splitlines()[0]}). "
            "Check its name and that huggingface.co can be reached, then run this again."
        ) from None


def has_bf16(device: str) -> bool:
    """Whether the hardware has it: emulated, bf16 is several times slower than fp32."""
    import torch

    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    features = torch.cpu.get_capabilities()
    return bool(features.get("avx512_bf16") or features.get("amx_bf16"))


def halve_linear_parts(layers: Any) -> None:
    """Run the matrix products of an encoder's layers in bf16.

    The rest stays in fp32: sums and norms would lose accuracy, and DeBERTa's mask overflow.
    So does the last layer's attention, whose rounding would raise every BERTScore by 0.02.
    """
    import torch

    for name, module in layers.named_modules():
        is_last_attention = name.startswith(f"{len(layers) - 1}.attention.")
        if isinstance(module, torch.nn.Linear) and not is_last_attention:
            module.to(torch.bfloat16)
            module.register_forward_pre_hook(lambda _, inputs: inputs[0].bfloat16())
            module.register_forward_hook(lambda _, inputs, output: output.float())
