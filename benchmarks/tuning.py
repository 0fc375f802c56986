"""The tuning of the adapters of `match` and of the labeller, which share their base."""

from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from peft.helpers import disable_input_dtype_casting
from transformers import get_linear_schedule_with_warmup

from cloudir.text import pretrained, tuned

BASE = "cross-encoder/nli-deberta-v3-base", "6c749ce3425cd33b46d187e45b92bbf96ee12ec7"
# A batch's tokens, and what they should give.
Step = tuple[list[list[int]], Any]


def adapted(base: Any, layers: str, earlier: Path | None) -> Any:
    """With new adapters on the layers whose numbers match, or with those of an earlier round."""
    if earlier:
        return PeftModel.from_pretrained(base, earlier, is_trainable=True).eval()
    targets = rf".*layer\.{layers}\..*(_proj|dense)"
    config = LoraConfig(
        r=32,
        lora_alpha=64,
        target_modules=targets,
        modules_to_save=["classifier"],
        revision=BASE[1],
    )
    return get_peft_model(base, config)


def tune(
    model: Any,
    steps: Sequence[Step],
    loss_of: Callable[[torch.Tensor, Any], torch.Tensor],
    learning_rate: float,
    adapters: Path,
    resume: Path | None,
) -> None:
    """Write the adapters. With `resume`, it saves there as it goes, and starts from there."""
    weights = {name: each for name, each in model.named_parameters() if each.requires_grad}
    optimizer = torch.optim.AdamW(weights.values(), learning_rate, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, len(steps) // 20, len(steps))
    if resume and resume.exists():
        saved = torch.load(resume)
        model.load_state_dict(saved["weights"], strict=False)
        optimizer.load_state_dict(saved["optimizer"])
        schedule.load_state_dict(saved["schedule"])
    if has_bf16 := pretrained.has_bf16(model.device.type):
        for frozen in (each for each in model.parameters() if not each.requires_grad):
            frozen.data = frozen.data.bfloat16()
    losses = []
    # The model stays in eval mode, since dropout's random numbers are slow on a CPU.
    for texts, wanted in steps[schedule.last_epoch :]:
        halved = torch.autocast(model.device.type, torch.bfloat16, enabled=has_bf16)
        with halved, disable_input_dtype_casting(model):
            logits = model(**tuned.padded(texts, model.device)).logits
        (loss := loss_of(logits.float().cpu(), wanted)).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if schedule.last_epoch % 50 == 0:
            print(f"step {schedule.last_epoch} of {len(steps)}: loss {fmean(losses[-50:]):.3f}")
            state = {"optimizer": optimizer.state_dict(), "schedule": schedule.state_dict()}
            if resume:
                torch.save(state | {"weights": weights}, resume)
    model.half().save_pretrained(adapters)
    (adapters / "README.md").unlink()
