"""From an empty home and a server's address to a score."""

import json
import re
import sys

import pytest

from cloudir import core
from cloudir.progress import Progress
from cloudir.settings.models import BASELINES
from tests.support.chat_server import ChatServer, error, guesses

pytestmark = pytest.mark.one_metric
FEW = "--sample", 2, "--task", "root_cause"


class Listing(ChatServer):
    """It lists its models and, if it has a key, wants that for its answers."""

    def __init__(self, key=None, lists_freely=False):
        super().__init__(guesses)
        self.key, self.lists_freely = key, lists_freely

    def route(self, method, path, headers, content):
        is_open = not self.key or (method == "GET" and self.lists_freely)
        if not is_open and headers["Authorization"] != f"Bearer {self.key}":
            return error(401, "Incorrect API key provided.")
        if path == "/v1/models":
            return 200, {"data": [{"id": name} for name in ("mine", "acme/big:latest")]}
        return super().route(method, path, headers, content)


@pytest.fixture
def server(home):
    (home / "cloudir.toml").unlink()
    with Listing() as server:
        yield server


@pytest.fixture
def no_baselines(server, configure):
    configure("\n".join(f"[models.{name}]\nenabled = false" for name in BASELINES))


@pytest.fixture
def ask(cloudir):
    return lambda at, *more, model="mine": cloudir(
        "evaluate", "--base-url", getattr(at, "url", at), "--model", model, *FEW, *more
    )


def board(cloudir):
    rows = json.loads(cloudir("leaderboard", *FEW, "--format", "json").out)
    return {row["model"]: row for row in rows if row["mode"] == "zero-shot"}


def test_an_empty_home_gives_a_score_that_every_command_reads(server, ask, cloudir, configure, sql):
    configure('[scoring]\nrank_by = "rouge_l"')
    result = ask(server, "--answers", 1)
    assert result.code == 0, result.err
    assert f"so the release {core.NAME} is used" in result.err
    assert [body.get("n", 1) for body in server.requests] == [1, 1]
    mine, lines = board(cloudir)["mine"], result.out.splitlines()
    score = "{top1:.1f}, 95% interval {top1_low:.1f} to {top1_high:.1f}, on 2 items".format(**mine)
    assert lines[0] == f"mine, root_cause, zero-shot: rouge_l {score} (1 answer an item)"
    assert lines.count(lines[0]) == 1
    floors = r"\nmine, root_cause, zero-shot: floors.*(constant|copy-input|nearest-incident) \d"
    assert re.search(floors, result.out)
    assert lines[-1].startswith("mine read 200 tokens and wrote 20")
    assert result.err.endswith("cloudir report report.html --task root_cause --sample 2\n")
    assert ("unranked" in result.out, "is behind a baseline" in result.err) == (True, True)

    scored = sql("SELECT item_id, top5 FROM release_scores WHERE model = 'constant'")
    assert [top5 for _, top5 in scored] == [None, None]  # no board needed its other answers
    shown = " ".join(cloudir("show", scored[0][0]).out.split())
    assert re.search(r"Release: core-1 .* mine \(zero-shot\): Guess 0 rouge_l \d", shown)
    assert sql("SELECT DISTINCT text FROM release_predictions WHERE model = 'mine'") == [
        ("Guess 0",)
    ]
    assert "A is mine (zero-shot; 1 answer an item)" in cloudir("compare", "mine", "constant").out
    by_type = cloudir("leaderboard", "--by", "failure-type", "--model", "mine", "--format", "json")
    kinds = {each["item_id"]: each["failure_type"] for each in core.items()}
    found = [row for row in json.loads(by_type.out) if row["model"] == "mine"]
    assert sorted(row["failure_type"] for row in found for _ in range(row["items"])) == sorted(
        kinds[item] for item, _ in scored
    )


@pytest.mark.usefixtures("no_baselines")
def test_another_number_of_answers_buys_only_what_is_missing(server, ask, cloudir):
    ask(server, "--answers", 3)
    ask(server)
    assert board(cloudir)["mine"]["marks"] is None
    ask(server, "--answers", 1)
    assert board(cloudir)["mine"]["marks"] == "1 answer an item"
    assert [body["n"] for body in server.requests] == [3, 3, 7, 7]


@pytest.mark.usefixtures("no_baselines")
def test_each_address_has_its_own_answers_and_an_entry_lends_nothing(
    server, ask, cloudir, configure, monkeypatch
):
    monkeypatch.setenv("SECRET", "for-the-entry-alone")
    with Listing() as other, Listing(key="right", lists_freely=True) as locked:
        assert ask(locked, model="acme/big").code == 1  # this try must not keep the name
        ask(server, model="acme/big")
        ask(other, model="acme/big")
        ask(server, model="acme/big")
        configure(f'{other.entry("mine")}api_key_env = "SECRET"\nheaders = {{ X-Team = "ours" }}')
        ask(server)
    assert (len(server.requests), len(other.requests)) == (4, 2)
    assert not re.search("entry-alone|ours", str([*map(dict, server.headers)]))
    assert {name for name, row in board(cloudir).items() if not row["is_baseline"]} == {
        "acme-big",
        f"acme-big-127.0.0.1-{other.server_port}",
        f"mine-127.0.0.1-{server.server_port}",
    }


def test_it_reads_no_private_source(server, ask, cloudir, configure, tmp_path):
    table = tmp_path / "ours.csv"
    table.write_text(
        "id,summary,root cause\nA,For an hour no rider could open a map in the app.,"
        "A migration locked the tiles table on the primary database.\n"
    )
    assert cloudir("import", "reports", table, "--source", "ours").code == 0
    configure('[sources.ours]\nallow_models = ["mine"]')
    for result in (ask(server), ask(server, "--source", "ours")):
        assert (result.code, "reads no private source" in result.err) == (2, True)
    assert server.requests == []


def test_a_wrong_address_key_or_name_is_told_at_once(server, ask, home, monkeypatch):
    monkeypatch.setenv("KEY", "wrong")
    with Listing(key="right") as locked:
        told = {
            "It has mine, acme/big:latest": ask(server, model="mien"),
            f"Give --base-url {server.url}": ask(server.url.removesuffix("/v1")),
            "is not a web address": ask("localhost:8000"),
            "name that with --api-key-env": ask(locked),
            "Check the key in KEY": ask(locked, "--api-key-env", "KEY"),
            "a variable that is not set": ask(locked, "--api-key-env", "UNSET"),
        }
    told["cannot be reached"] = ask(locked)
    assert {words: (got.code, words in got.err) for words, got in told.items()} == dict.fromkeys(
        told, (2, True)
    )
    assert list(home.iterdir()) == []


@pytest.mark.usefixtures("no_baselines")
def test_a_key_that_only_the_answers_refuse_ends_the_run_before_any_scoring(
    server, ask, configure, cloudir
):
    with Listing(key="right", lists_freely=True) as locked:
        result = ask(locked)
        assert (result.code, "refused access" in result.err) == (1, True)
        assert "Scoring" not in result.err
        locked.key = None
        ask(locked)
        configure(result.err[result.err.index("[models.") :])
        assert cloudir("evaluate", "--model", "mine", "--mode", "zero-shot", *FEW).code == 0
    assert len(locked.requests) == 2  # the entry that it offered keeps the answers


@pytest.mark.usefixtures("no_baselines")
def test_two_prompts_share_a_releases_board(server, cloudir, configure):
    configure(
        '[evaluation.prompts]\nroot_cause = "Unused: $input"\n'
        f"{server.entry('mine')}cutoff = 1999-01-01\nprices = {{ input = 100, output = 0 }}\n"
        f"{server.entry('mine').replace('models.mine', 'models.terse')}"
        '[models.terse.prompts]\nroot_cause = "Why? $input"'
    )
    result = cloudir("evaluate", "--model", "mine", "--model", "terse", "--mode", "zero-shot", *FEW)
    assert "uses its own prompts" in result.err
    assert re.search(r"after its cutoff, 1999-01-01: .* on 2 items", " ".join(result.out.split()))
    assert "for $0.02." in result.out
    asked = [body["messages"][0]["content"] for body in server.requests]
    assert [sum(text.startswith(start) for text in asked) for start in ("Why?", "Unused", "")] == [
        2,
        0,
        4,
    ]
    rows = board(cloudir)
    assert (rows["mine"]["marks"], rows["terse"]["marks"]) == (None, "own prompt")


def test_imported_copies_are_marked_everywhere_and_the_baselines_answer_too(
    server, cloudir, sql, tmp_path
):
    items = [each for each in core.items() if each["task"] == "root_cause"]
    exact, padded, own = [each for each in items if len(each["reference"].split()) > 12][:3]
    given = {
        exact["item_id"]: exact["reference"],
        padded["item_id"]: f"Having weighed it all at length, I say so: {padded['reference']} " * 2,
        own["item_id"]: "A bad deploy.",
    }
    file = tmp_path / "answers.json"
    file.write_text(json.dumps([{"item_id": key, "answer": text} for key, text in given.items()]))
    result = cloudir("import", "answers", file, "--model", "gpt-5.2")
    marks = "imported; 2 of 3 answers nearly copy the reference"
    assert ("gpt-5.2 (imported)" in result.out, marks in result.err) == (True, True)
    [compared] = json.loads(cloudir("compare", "gpt-5.2", "constant", "--format", "json").out)
    assert (compared["items"], compared["a_marks"]) == (3, marks)
    assert "(imported)" in cloudir("leaderboard", "--by", "month").out
    assert "gpt-5.2 (zero-shot, imported)" in cloudir("show", own["item_id"]).out
    assert sql("SELECT DISTINCT model FROM release_scores WHERE imported") == [("gpt-5.2",)]
    assert cloudir("tables", tmp_path / "tables").code == 0
    assert f"gpt-5.2 ({marks})" in (tmp_path / "tables" / "rq1.csv").read_text()


def test_a_terminal_gets_a_bar(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    Progress("Answers of mine", 200).advance(200)
    assert "\rAnswers of mine: 0 of 200 |" in capsys.readouterr().err


@pytest.mark.usefixtures("no_baselines")
def test_a_bare_evaluate_names_the_release_first_and_keeps_to_the_budget(
    server, cloudir, configure, sql
):
    entry = f'{server.entry("paid")}modes = ["zero-shot"]\nprices = {{input = 500, output = 500}}'
    configure(f"{entry}\n[evaluation]\nbudget = 2")
    result = cloudir("evaluate")
    assert result.code == 0, result.err
    assert f"so the release {core.NAME} is used" in result.err.splitlines()[0]
    assert "wait for the next run" in " ".join(result.err.split())
    [(spent,)] = sql("SELECT sum(dollars) FROM costs")
    assert 0 < spent <= 2
