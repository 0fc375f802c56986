"""vLLM: a server that is running already, or one that is started for a workload."""

import logging
import os
import re
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import httpx
from platformdirs import user_log_path

from cloudir.models.backends import openai
from cloudir.models.backends.gpu_lock import holding_gpus
from cloudir.models.request import ModelError, Reply, Workload
from cloudir.records import Deliver
from cloudir.settings.evaluation import VLLM_INSTALLATION
from cloudir.text import pretrained
from cloudir.watchdog import supervised

_log = logging.getLogger(__name__)


def generate(workload: Workload, deliver: Deliver[Reply]) -> None:
    if workload.model.base_url:
        return openai.generate(workload, deliver)
    waiting = partial(deliver, [])
    with holding_gpus(workload.name, waiting), _serving(workload, waiting) as address:
        model = workload.model.model_copy(update={"base_url": f"{address}/v1"})
        return openai.generate(replace(workload, model=model), deliver)


@contextmanager
def _serving(workload: Workload, each_second: Callable[[], None]) -> Iterator[str]:
    if not (program := workload.vllm.program):
        raise ModelError(
            f"vLLM is not at {workload.vllm.command}. Install it with: {VLLM_INSTALLATION} ; or "
            "set command under [evaluation.vllm], or base_url for a server that is running."
        )
    with socket.create_server(("127.0.0.1", 0)) as probe:
        _, port = probe.getsockname()
    log = user_log_path("cloudir", ensure_exists=True) / f"vllm-{workload.name}.log"
    log.touch()
    log.chmod(0o600)
    pretrained.free_gpu()  # vLLM does not start unless nearly all of its memory is free
    _log.info("Starting vLLM for %s; its log is %s", workload.name, log)
    # vLLM runs tools from its own environment, and must not import from ours.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment["PATH"] = os.pathsep.join([str(Path(program).parent), *os.get_exec_path()])
    # FlashInfer compiles its sampler at the start, which fails where there is only a driver.
    environment.setdefault("VLLM_USE_FLASHINFER_SAMPLER", "0")
    command, address = [program, *_arguments(workload, port)], f"http://127.0.0.1:{port}"
    with (
        log.open("wb") as output,
        supervised(command, environment, stdout=output, stderr=output) as server,
    ):
        try:
            _await_health(server, address, workload.vllm.startup_timeout, log, each_second)
            if any(request.is_private for request in workload.requests):
                log.unlink()  # vLLM can be told to log prompts, and the log is outside the home
            yield address
        except ModelError as error:
            if not log.exists():
                raise
            raise type(error)(f"{error} vLLM's log is {log}.", error.server_said) from None


def _arguments(workload: Workload, port: int) -> list[str]:
    model = workload.model
    options = {
        "host": "127.0.0.1",
        "port": port,
        "tensor-parallel-size": model.tensor_parallel_size,
        "max-model-len": model.context_length,
        "reasoning-parser": model.reasoning_parser,
        "generation-config": "vllm",  # or the model's own file would change sampling and the cap
    }
    flags = [text for name, value in options.items() if value for text in (f"--{name}", str(value))]
    return ["serve", model.model, *flags, *model.vllm_arguments]


def _await_health(
    server: subprocess.Popen[bytes],
    address: str,
    seconds: float,
    log: Path,
    each_second: Callable[[], None],
) -> None:
    deadline = time.monotonic() + seconds
    with httpx.Client(trust_env=False) as client:
        while server.poll() is None:
            with suppress(httpx.TransportError):
                if client.get(f"{address}/health").is_success:
                    return
            if time.monotonic() > deadline:
                raise ModelError(
                    f"vLLM was not ready after {seconds:g} seconds. If it is only slow, raise "
                    "startup_timeout under [evaluation.vllm]."
                )
            each_second()
            time.sleep(0.5)
    errors = re.findall(r"\w*[Ee]rror: .*", log.read_text(errors="replace"))
    cause = f" ({errors[0][:300]})" if errors else ""
    raise ModelError(f"vLLM ended before it was ready{cause}.")
