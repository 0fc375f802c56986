"""Load Hugging Face models, on the GPU when there is one."""

from typing import Any

from cloudir.errors import CloudirError

DOWNLOAD_FAILURE = "could not be downloaded"


def load(name: str, auto_class: str = "AutoModel", gpu_dtype: str = "float32") -> tuple[Any, Any]:
    """A model's tokenizer and the model, ready for inference."""
    import torch
    import transformers

    # Most CPUs are far slower at half precision.
    device, dtype = ("cuda", gpu_dtype) if torch.cuda.is_available() else ("cpu", "float32")
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        model = getattr(transformers, auto_class).from_pretrained(name, dtype=dtype)
    except (OSError, ValueError) as error:
        raise CloudirError(
            f"The model {name} {DOWNLOAD_FAILURE} ({str(error).splitlines()[0]}). "
            "Check its name and that huggingface.co can be reached, then run this again."
        ) from None
    return tokenizer, model.to(device).eval()
