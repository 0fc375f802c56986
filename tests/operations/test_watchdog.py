import subprocess
import sys

from cloudir import watchdog

# It starts a child that has a session of its own and ignores SIGTERM, as a stuck server might.
OWNER = f"""
import runpy, subprocess, time
with runpy.run_path({watchdog.__file__!r})["watchdog"]():
    stuck = ["sh", "-c", "trap '' TERM; echo $$; exec sleep 60"]
    subprocess.Popen(stuck, start_new_session=True)
    time.sleep(60)
"""


def test_no_child_outlives_its_owner():
    with subprocess.Popen([sys.executable, "-c", OWNER], stdout=subprocess.PIPE) as owner:
        assert owner.stdout.readline()
        owner.kill()
        # The child holds the other end of this pipe for as long as it lives.
        assert owner.communicate(timeout=15)[0] == b""


def test_a_server_ends_with_its_block_and_so_does_a_worker_that_lost_parent_and_environment():
    script = "(env -i sleep 60 &); echo started; exec sleep 60"
    with watchdog.supervised(["sh", "-c", script], stdout=subprocess.PIPE) as server:
        assert server.stdout.readline()
    assert server.communicate(timeout=15)[0] == b""
