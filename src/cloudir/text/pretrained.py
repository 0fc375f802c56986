"""Load Hugging Face models, on the GPU when there is one."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from cloudir.errors import DownloadError


def load(
    name: str, auto_class: str = "AutoModel", gpu_dtype: str = "float32", revision: str = "main"
) -> tuple[Any, Any]:
    """A model's tokenizer and the model, ready for inference."""
    import torch
    import transformers

    # Most CPUs are far slower at half precision.
    device, dtype = ("cuda", gpu_dtype) if torch.cuda.is_available() else ("cpu", "float32")
    with downloading(name):
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=revision)
        model = getattr(transformers, auto_class).from_pretrained(
            name, dtype=dtype, revision=revision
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
