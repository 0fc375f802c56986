import json
from importlib.metadata import version

import pytest

from cloudir.errors import BadInputError
from tests.support.chat_server import ChatServer, choice, error


@pytest.mark.one_metric
def test_a_bad_key_stops_one_model_and_the_others_are_scored(
    acme, server, home, configure, cloudir, sql, monkeypatch
):
    monkeypatch.setenv("MY_KEY", "sk-secret")
    with ChatServer(lambda body: error(401, "Incorrect API key: sk-secret")) as locked:
        configure(f'{locked.entry("locked")}api_key_env = "MY_KEY"')
        options = "--model", "locked", "--model", "mine", "--mode", "zero-shot", "--limit", 2
        result = cloudir("evaluate", *options)
    assert (result.code, "Check the key in MY_KEY" in result.err) == (1, True)
    scored = dict(sql("SELECT model, count(DISTINCT item_id) FROM scores GROUP BY ALL"))
    assert scored == dict.fromkeys(["mine", "constant", "copy-input", "nearest-incident"], 2)
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert "sk-secret" not in result.err + result.out + stored.decode(errors="ignore")


def test_a_dry_run_prices_what_is_pending_and_sends_nothing(acme, server, configure, cloudir, ask):
    configure("samples_per_request = 5\nprices = { input = 0, output = 10 }")
    ask(limit=2)
    options = "--model", "mine", "--mode", "zero-shot", "--dry-run", "--format", "json"
    [row] = json.loads(cloudir("evaluate", *options).out)
    assert (row["requests"], row["calls"], row["completion_tokens"]) == (7, 14, 7000)
    assert (row["dollars"], row["most_dollars"], len(server.requests)) == (0.07, 0.14, 4)


@pytest.mark.parametrize("what", ["release", "source", "model"])
def test_an_unknown_name_is_bad_usage(acme, cloudir, what):
    result = cloudir("evaluate", f"--{what}", "nope")
    assert (result.code, f"There is no {what} named 'nope'" in result.err) == (2, True)


def test_with_no_items_it_uses_the_built_in_release(home, cloudir):
    result = cloudir("evaluate", "--dry-run", "--sample", 1)
    assert (result.code, "so the release core-1 is used" in result.err) == (0, True)


def test_only_an_entry_turns_a_model_on_and_the_list_says_what_it_needs(
    acme, server, configure, cloudir, ask, monkeypatch
):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    configure('[models."gpt-5.2"]')
    server.respond = lambda body: [choice("DNS"), *[choice(None, refusal="No.")] * 9]
    ask(limit=1)
    rows = {row["model"]: row for row in json.loads(cloudir("models", "--format", "json").out)}
    enabled = [name for name, row in rows.items() if row["enabled"]]
    assert enabled == ["constant", "copy-input", "nearest-incident", "gpt-5.2", "mine"]
    assert (len(rows), rows["gpt-5.2"]["needs"], rows["mine"]["refused"]) == (
        18,
        "OPENAI_API_KEY",
        9,
    )
    assert "OPENAI_API_KEY" in cloudir("models").out


def test_check_says_what_came_back_or_what_the_server_said(server, cloudir):
    result = cloudir("models", "check", "mine")
    assert (result.code, "Guess 9" in result.out) == (0, True)
    assert "10 answers, ranked by logprob" in result.err
    server.respond = lambda body: error(400, "No chat template.")
    result = cloudir("models", "check", "mine")
    assert (result.code, "The server said: No chat template." in result.err) == (1, True)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ('[evaluation.prompts]\nroot_cause = "Why?"', r"add \$input"),
        ('[evaluation.prompts]\nmitigation = "$input $reference"', r"only \$input and \$vendor"),
        ('[models."gpt-5.2"]\napi_key_env = "sk-secret"', "not the key"),
    ],
)
def test_a_mistake_in_the_settings_is_named(configure, text, advice):
    with pytest.raises(BadInputError, match=advice):
        configure(text)


def test_a_dry_run_stores_nothing(acme, server, home, cloudir):
    def files():
        return {path: path.read_bytes() for path in home.rglob("*.duckdb*")}

    before = files()
    rows = json.loads(cloudir("evaluate", "--dry-run", "--format", "json").out)
    assert {row["model"]: row["requests"] for row in rows}["mine"] == 9 + 2
    assert files() == before


def test_a_dry_run_makes_no_store(home, cloudir):
    assert cloudir("evaluate", "--dry-run").code == 0
    assert [path.name for path in home.iterdir()] == ["cloudir.toml"]


def test_the_version_is_printed(cloudir):
    result = cloudir("--version")
    assert (result.code, result.out) == (0, f"cloudir {version('cloudir-live')}\n")
