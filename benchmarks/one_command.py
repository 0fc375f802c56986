"""From an empty home to a board by one command, beside `inspect eval` on the same items.

    python benchmarks/one_command.py [--sample 100] [--latency 0.5] [--inspect PROGRAM]

Both ask one loopback server, which answers with the reference of some other item. Run it twice:
the first run downloads the scorers. `inspect` scores by `match` alone, which is its quickest.
"""

import argparse
import json
import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from cloudir import core
from cloudir.records import TASKS

REFERENCES = [item["reference"] for item in core.items()]
# inspect finds the package's own tasks by name only if it was installed from a wheel.
TASK = f"""
from inspect_ai import task
from cloudir import _inspect
@task
def on_{{0}}():
    return _inspect.{{0}}(release="{core.NAME}", metrics="match")
"""
COMMAND = sys.executable, "-m", "cloudir"


class Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm, latency = "HTTP/1.1", True, 0.0

    def do_GET(self) -> None:
        self.reply({"data": [{"id": "stand-in"}]})

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        time.sleep(self.latency)
        text = " ".join(random.Random(body["messages"][-1]["content"]).sample(REFERENCES, 2))
        choice = {"index": 0, "message": {"role": "assistant", "content": text}}
        usage = {"prompt_tokens": 100, "completion_tokens": 60, "total_tokens": 160}
        head = {"id": "1", "object": "chat.completion", "created": 0, "model": "stand-in"}
        self.reply(head | {"choices": [choice | {"finish_reason": "stop"}], "usage": usage})

    def reply(self, payload: object) -> None:
        content = json.dumps(payload).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_: object) -> None:
        pass


def timed(name: str, command: list[str], **variables: str) -> tuple[float, float]:
    """The seconds to its first line of output, and to its end."""

    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before, start = used(), time.monotonic()
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | variables
    ) as process:
        assert process.stdout
        line, first = process.stdout.readline(), time.monotonic() - start
        print(line, process.stdout.read(), sep="", file=sys.stderr)
    if process.returncode:
        sys.exit(f"{name} failed.")
    whole = time.monotonic() - start
    print(f"{name}: {whole:.1f} s, and {used() - before:.1f} s of processor time")
    return first, whole


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", default="100")
    parser.add_argument("--latency", type=float, default=0.5, help="seconds for a reply")
    parser.add_argument("--inspect", default=shutil.which("inspect"))
    options = parser.parse_args()
    Handler.latency, ThreadingHTTPServer.request_queue_size = options.latency, 256
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server,
        tempfile.TemporaryDirectory() as folder,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url, home = f"http://127.0.0.1:{server.server_port}/v1", f"{folder}/ours"
        ours = [*COMMAND, "evaluate", "--base-url", url, "--model", "stand-in", "--answers", "1"]
        first, _ = timed("cloudir", [*ours, "--sample", options.sample], CLOUDIR_HOME=home)
        print(f"Its own score came after {first:.1f} s.")
        if not options.inspect:
            sys.exit("For the comparison, install the extra inspect, or give --inspect.")
        query = "SELECT DISTINCT item_id FROM release_predictions"
        ids = subprocess.check_output(
            [*COMMAND, "sql", query, "--format", "json"], env=os.environ | {"CLOUDIR_HOME": home}
        )
        Path(folder, "tasks.py").write_text("".join(map(TASK.format, TASKS)))
        os.chdir(folder)
        theirs = [options.inspect, "eval", "tasks.py", "--max-tasks", "2"]
        theirs += ["--model", "openai-api/local/stand-in", "--model-base-url", url]
        theirs += ["--sample-id", ",".join(row["item_id"] for row in json.loads(ids))]
        theirs += ["--log-dir", f"{folder}/logs", "--display", "plain"]
        _, whole = timed("inspect", theirs, CLOUDIR_HOME=f"{folder}/theirs", LOCAL_API_KEY="none")
        print(f"That is {first / whole:.2f} of the time that inspect takes.")


if __name__ == "__main__":
    main()
