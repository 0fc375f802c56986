import pytest

from cloudir.models import requirements


@pytest.mark.parametrize(
    ("listed", "lacks"),
    [
        ("81559, 580.65.06\n81559, 580.65.06", []),
        ("81559, 580.65.06", ["2 GPUs"]),
        ("81559, 580.65.06\n24564, 580.65.06", ["72 GB of GPU memory (has 52)"]),
        ("81559, 550.54\n81559, 550.54", ["NVIDIA driver 580 for CUDA 13 (has 550)"]),
        ("[N/A], 580.95\n[N/A], 580.95", []),
    ],
)
def test_gpus_that_are_too_few_too_small_or_too_old(
    listed, lacks, configure, tmp_path, monkeypatch
):
    (tool := tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\necho '{listed}'\n")
    tool.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(requirements, "gpus", requirements.gpus.__wrapped__)
    settings = configure(f'[evaluation.vllm]\ncommand = "{tool}"')
    assert list(requirements.unmet_requirements(settings, "qwen3-32b")) == lacks
