"""A Dask scheduler and two worker processes on loopback, each with a home of its own."""

import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager

from distributed import Client, LocalCluster


@contextmanager
def two_workers(folder, gpus=(1, 1)):
    """Gives the scheduler's address and the workers' processes."""
    options = {"n_workers": 0, "host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp"}
    with LocalCluster(**options) as cluster, ExitStack() as running:
        workers = []
        for number, gpu in enumerate(gpus):
            home = folder / f"worker-{number}"
            home.mkdir()
            command = f"dask worker {cluster.scheduler_address} --host 127.0.0.1 --nthreads 1"
            command += " --no-nanny --no-dashboard" + " --resources GPU=1" * gpu
            own = {"CLOUDIR_HOME": str(home), "PREFECT_HOME": str(home / "prefect")}
            worker = subprocess.Popen(
                [sys.executable, "-m", *command.split()], cwd=home, env=os.environ | own
            )
            running.callback(worker.wait)
            running.callback(worker.kill)
            workers.append(worker)
        with Client(cluster, set_as_default=False) as client:
            client.wait_for_workers(len(gpus), timeout=120)
        yield cluster.scheduler_address, workers
