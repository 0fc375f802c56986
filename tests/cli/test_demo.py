import os
import re
import subprocess
import sys

import pytest


@pytest.mark.slow
def test_with_no_model_to_download_the_demo_says_so_and_finishes(tmp_path):
    offline = os.environ | {"HF_HOME": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    command = [sys.executable, "-m", "cloudir", "demo", "--home", tmp_path / "demo"]
    result = subprocess.run(command, env=offline, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "SmolLM2-135M-Instruct could not be downloaded" in result.stderr
    assert "Traceback" not in result.stderr
    assert (tmp_path / "demo").stat().st_mode & 0o777 == 0o700
    assert "Ranked by ROUGE-L" in result.stderr
    assert "copy-input" in result.stdout
    ranks = re.findall(r"^ *(\S+) +example-answers ", result.stdout, flags=re.MULTILINE)
    assert [rank[0].isdigit() for rank in ranks] == [True, True]


def test_the_demo_keeps_out_of_a_real_home(home, cloudir):
    (home / "cloudir.toml").write_text("")
    assert cloudir("demo", "--home", home).code == 2


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="It reads what GNU's OpenMP prints")
def test_the_threads_of_torch_do_not_spin_on_busy_cores():
    own = {name: value for name, value in os.environ.items() if not name.startswith("OMP_")}
    command = [sys.executable, "-c", "import cloudir, torch"]
    verbose = own | {"OMP_DISPLAY_ENV": "VERBOSE"}
    result = subprocess.run(command, env=verbose, capture_output=True, text=True)
    assert "GOMP_SPINCOUNT = '0'" in result.stderr
