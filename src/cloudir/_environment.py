"""Switches that libraries read from the environment, mostly when they are imported."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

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
# By default torch's threads spin while they wait, and on busy cores hold each other up.
_NO_SPINNING = {"OMP_WAIT_POLICY": "PASSIVE"}
_BUNDLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


def keep_off_the_proxy(*addresses: str) -> None:
    """A proxy cannot reach this machine's own servers: on loopback, or at these addresses."""
    if not {"http_proxy", "https_proxy", "all_proxy"} & {name.lower() for name in os.environ}:
        return
    listed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""
    hosts = [host.strip() for host in listed.split(",") if host.strip()]
    if "*" not in hosts:
        hosts += ["localhost", "127.0.0.1", "::1", *(urlsplit(each).netloc for each in addresses)]
        os.environ.update(dict.fromkeys(["no_proxy", "NO_PROXY"], ",".join(dict.fromkeys(hosts))))


def share_certificate_authorities() -> None:
    """Some libraries read SSL_CERT_FILE and others REQUESTS_CA_BUNDLE, so one fills in the other.

    The variable that was unset keeps the public authorities, which its libraries trusted before.
    """
    unset = [name for name in _BUNDLES[:2] if not os.environ.get(name)]
    named = [Path(os.environ[name]) for name in _BUNDLES if os.environ.get(name)]
    if not (unset and named) or os.environ.get("SSL_CERT_DIR"):
        return
    import ssl

    import certifi
    from platformdirs import user_cache_path

    from cloudir.atomic import write_atomically

    public = map(Path, filter(None, [certifi.where(), ssl.get_default_verify_paths().cafile]))
    with suppress(OSError):  # the library that reads the variable says what is wrong with it
        content = b"\n".join(path.read_bytes() for path in dict.fromkeys([*named, *public]))
        bundle = user_cache_path("cloudir") / f"{hashlib.sha256(content).hexdigest()[:16]}.pem"
        if not bundle.exists():
            write_atomically(bundle, content)
        os.environ.update(dict.fromkeys(unset, str(bundle)))


def silence_libraries() -> None:
    for name, value in (_NO_TELEMETRY | _NO_CHATTER | _NO_SPINNING).items():
        os.environ.setdefault(name, value)
