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


def keep_loopback_off_the_proxy() -> None:
    """A proxy cannot reach this machine's own Prefect server, browser driver or model servers."""
    if not {"http_proxy", "https_proxy", "all_proxy"} & {name.lower() for name in os.environ}:
        return
    listed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""
    hosts = [host.strip() for host in listed.split(",") if host.strip()]
    if "*" not in hosts:
        hosts = list(dict.fromkeys([*hosts, "localhost", "127.0.0.1", "::1"]))
        os.environ.update(dict.fromkeys(["no_proxy", "NO_PROXY"], ",".join(hosts)))


def silence_libraries() -> None:
    for name, value in (_NO_TELEMETRY | _NO_CHATTER).items():
        os.environ.setdefault(name, value)
