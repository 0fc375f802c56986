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
