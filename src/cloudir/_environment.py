"""Switches that libraries read from the environment, mostly when they are imported."""

import os

_NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "SE_AVOID_STATS": "true",
    "VLLM_NO_USAGE_STATS": "1",
}
_NO_CHATTER = {
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_HUB_VERBOSITY": "error",
    "TRANSFORMERS_VERBOSITY": "error",
}


def silence_libraries() -> None:
    for name, value in (_NO_TELEMETRY | _NO_CHATTER).items():
        os.environ.setdefault(name, value)
