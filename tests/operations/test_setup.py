import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from cloudir.settings import Settings, load_settings
from cloudir.settings.section import Section


@pytest.fixture
def template(home, cloudir):
    (home / "cloudir.toml").unlink()
    defaults = load_settings()
    assert cloudir("init").code == 0
    assert load_settings() == defaults
    return (home / "cloudir.toml").read_text()


def test_every_example_in_the_template_is_valid(home, template):
    (home / "cloudir.toml").write_text(re.sub(r"(?m)^# (?=\[|[a-z_.]+ = )", "", template))
    assert "my-model" in load_settings().chosen_models()


def test_the_template_names_every_setting_of_every_section(template):
    kinds = [field.annotation for field in Settings.model_fields.values()]
    sections = [kind for kind in kinds if isinstance(kind, type) and issubclass(kind, Section)]
    names = [name for section in sections for name in section.model_fields]
    assert "budget" in names
    assert [name for name in names if not re.search(rf"[# .]{name}[ .\]]", template)] == []


def test_init_overwrites_nothing(home, cloudir):
    before = (home / "cloudir.toml").read_text()
    assert cloudir("init").code == 2
    assert (home / "cloudir.toml").read_text() == before


class Doorman(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.headers["Authorization"] == "Bearer right" else 401)
        self.end_headers()


def test_doctor_says_how_to_mend_each_fault(configure, cloudir, monkeypatch):
    monkeypatch.setenv("RIGHT", "right")
    monkeypatch.setenv("WRONG", "wrong")
    with HTTPServer(("127.0.0.1", 0), Doorman) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        ports = dict.fromkeys(["RIGHT", "WRONG", "UNSET"], server.server_port) | {"HOME": 9}
        for key, port in ports.items():
            entry = f'backend = "openai"\nmodel = "m"\nbase_url = "http://127.0.0.1:{port}/v1"'
            configure(f'[models.{key}]\n{entry}\napi_key_env = "{key}"\nversion = "{key}"')
        configure('[crawl]\nchromium = "no-such-browser"')
        result = cloudir("doctor", "--format", "json")
        server.shutdown()
    found = {row["check"]: f"{row['state']}: {row['detail']}" for row in json.loads(result.out)}
    assert result.code == 1
    assert found["model RIGHT"].startswith("ok")
    assert re.match("warning.*models check WRONG", found["model WRONG"])
    assert found["model UNSET"] == "problem: Set the variable UNSET."
    assert re.match("problem.*Start the server", found["model HOME"])
    assert re.match("warning.*Install chromium", found["browser"])
