"""Starting and stopping vLLM, with a stand-in for its command; and, opt-in, with the real one."""

import json
import os
import pickle
import subprocess
import sys
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import psutil
import pytest

from cloudir.models.backends import generate
from cloudir.models.request import Message, ModelError, Request, Sampling, Workload
from cloudir.settings.evaluation import VllmSettings
from cloudir.settings.models import BUILT_IN_MODELS, ModelSettings
from cloudir.text import pretrained

STAND_IN = """#!{python}
import json, os, signal, subprocess, sys, time
sys.path.insert(0, {root!r})
from tests.support.chat_server import ChatServer
if "--crash" in sys.argv:
    sys.exit("torch.OutOfMemoryError: CUDA out of memory")
assert os.environ["VLLM_USE_FLASHINFER_SAMPLER"] == "0", "RuntimeError: Could not find nvcc"
worker = subprocess.Popen(["sleep", "60"])
with open({starts!r}, "a") as starts:
    print(json.dumps([sys.argv[1:], [os.getpid(), worker.pid], time.time()]), file=starts)
def start_another(*_):
    with open({starts!r}, "a") as starts:
        print(json.dumps([[], [subprocess.Popen(["sleep", "60"]).pid], time.time()]), file=starts)
    os._exit(0)
if "--late-worker" in sys.argv:
    signal.signal(signal.SIGTERM, start_another)
if "--hang" in sys.argv:
    time.sleep(60)
ChatServer(port=int(sys.argv[sys.argv.index("--port") + 1])).serve_forever()
"""


class StandIn:
    def __init__(self, folder):
        self.path, self._starts = folder / "vllm", folder / "starts"
        root = str(Path(__file__).parents[2])
        script = STAND_IN.format(python=sys.executable, root=root, starts=str(self._starts))
        self.path.write_text(script)
        self.path.chmod(0o755)
        self._starts.touch()

    def workload(self, *arguments, seconds=60):
        model = ModelSettings(**BUILT_IN_MODELS["qwen3-32b"], vllm_arguments=arguments)
        request = Request.to(model, "icl", [Message("user", "Why?")], Sampling())
        how = VllmSettings(command=str(self.path), startup_timeout=seconds)
        return Workload("qwen", model, [request], 0, how)

    @property
    def starts(self):
        return [json.loads(line) for line in self._starts.read_text().splitlines()]

    def has_left(self):
        return not any(is_running(pid) for _, pids, _ in self.starts for pid in pids)


def is_running(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


@pytest.fixture
def vllm(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    return StandIn(tmp_path)


def test_it_starts_once_with_the_settings_and_never_when_nothing_is_pending(
    vllm, acme, configure, ask, sql
):
    configure(f'[models.qwen3-32b]\n[evaluation.vllm]\ncommand = "{vllm.path}"')
    assert ask("qwen3-32b") == ask("qwen3-32b") == []
    [(arguments, _, _)] = vllm.starts
    assert " ".join(arguments).startswith("serve Qwen/Qwen3-32B --host 127.0.0.1")
    assert " ".join(arguments).endswith(
        "--tensor-parallel-size 2 --max-model-len 16384 --reasoning-parser qwen3 "
        "--generation-config vllm"
    )
    assert sql("SELECT count(*) FROM predictions") == [(90,)]
    assert eventually(vllm.has_left)


def test_one_model_holds_the_gpus_at_a_time(vllm):
    def hold(replies):
        time.sleep(0.3)
        ends.append(time.time())

    ends = []
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(generate, [vllm.workload(), vllm.workload()], [hold, hold]))
    assert vllm.starts[1][2] > ends[0]


def test_the_scorers_free_the_gpu_first(vllm, monkeypatch):
    def empty_cache():
        freed.append((weights(), vllm.starts))

    freed, weights = [], weakref.ref(pretrained.kept(lambda: StandIn(vllm.path.parent))())
    assert weights()
    cuda = SimpleNamespace(is_available=lambda: True, empty_cache=empty_cache)
    monkeypatch.setattr(
        pretrained, "sys", SimpleNamespace(modules={"torch": SimpleNamespace(cuda=cuda)})
    )
    monkeypatch.setattr(pretrained, "_caches", pretrained._caches[-1:])
    generate(vllm.workload(), lambda replies: None)
    assert freed == [(None, [])]


@pytest.mark.parametrize(
    ("free", "failure", "said"),
    [(1e9, None, "is full"), (9e9, RuntimeError("no kernel image"), "too old"), (9e9, None, "")],
)
def test_a_gpu_that_is_full_or_too_old_gives_way_to_the_cpu(
    monkeypatch, caplog, free, failure, said
):
    torch = Mock(**{"cuda.mem_get_info.return_value": (free, 24e9), "ones.side_effect": failure})
    monkeypatch.setitem(sys.modules, "torch", torch)
    assert pretrained.device_for("a scorer") == ("cpu" if said else "cuda")
    assert said in caplog.text


def test_a_worker_that_starts_while_the_server_is_ended_is_ended_too(vllm):
    generate(vllm.workload("--late-worker"), lambda replies: None)
    assert len(vllm.starts) == 2
    assert eventually(vllm.has_left)


def test_a_cancelled_run_frees_the_gpus(vllm):
    def cancel(replies):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        generate(vllm.workload(), cancel)
    assert eventually(vllm.has_left)


def test_a_run_that_is_killed_outright_frees_the_gpus(vllm):
    script = (
        "import pickle, sys; from cloudir.models.backends import generate;"
        "generate(pickle.load(sys.stdin.buffer), print)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE) as run:
        run.stdin.write(pickle.dumps(vllm.workload("--hang")))
        run.stdin.flush()
        has_started = eventually(lambda: vllm.starts)
        run.kill()
    assert has_started
    assert eventually(vllm.has_left)


def test_a_server_that_is_missing_crashes_or_hangs_is_explained(vllm):
    with pytest.raises(ModelError, match=r"CUDA out of memory.*vllm-qwen\.log"):
        generate(vllm.workload("--crash"), print)
    with pytest.raises(ModelError, match="raise startup_timeout"):
        generate(vllm.workload("--hang", seconds=0.3), print)
    assert eventually(vllm.has_left)
    vllm.path.unlink()
    with pytest.raises(ModelError, match="pip install vllm=="):
        generate(vllm.workload(), print)


@pytest.mark.opt_in
def test_a_real_vllm_answers_and_tells_of_overflow(acme, configure, ask, sql):
    """CLOUDIR_TEST_VLLM is the command, if it is not where the manual installs it."""
    configure(f"""
        [evaluation]
        vllm.command = "{os.environ.get("CLOUDIR_TEST_VLLM", VllmSettings().command)}"
        [models.smollm2-135m]
        backend = "vllm"
        context_length = 400
        vllm_arguments = ["--enforce-eager", "--dtype=float32"]
    """)
    assert ask("smollm2-135m", None, limit=2) == []
    assert sql("""
        SELECT mode, ranked_by, count(*), count(*) FILTER (outcome = 'too_long')
        FROM predictions GROUP BY ALL ORDER BY ALL
    """) == [("icl", "order", 1, 1), ("zero-shot", "logprob", 20, 0)]


@pytest.mark.parametrize(("is_private", "modes"), [(False, [0o600]), (True, [])])
def test_its_log_is_its_owners_and_is_not_kept_of_private_text(vllm, tmp_path, is_private, modes):
    workload = vllm.workload()
    requests = [replace(each, is_private=is_private) for each in workload.requests]
    generate(replace(workload, requests=requests), lambda replies: None)
    assert [log.stat().st_mode & 0o777 for log in tmp_path.rglob("vllm-*.log")] == modes
