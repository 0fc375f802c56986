"""The commands of docs/own-postmortems.md, from a folder to a choice between two models."""

import csv
import io
import json
import re
import shlex
from pathlib import Path

import pytest

from tests.support.chat_server import ChatServer, choice

PAGE = Path(__file__).parents[2] / "docs" / "own-postmortems.md"
# What failed, and why.
INCIDENTS = {
    "tickets": "The signing certificate of the fare service had expired.",
    "timetables": "A migration locked the table of departures.",
    "maps": "The tile cache ran out of memory.",
    "receipts": "The password of the mail relay was rotated by mistake.",
    "refunds": "A typo in a firewall rule cut off the bank.",
    "bookings": "The disk of the primary database was full of debug logs.",
    "vouchers": "A nightly job deleted the wrong bucket.",
    "passes": "An upgrade of the proxy dropped a required header.",
    "invoices": "The renderer deadlocked on a corrupt font.",
    "reminders": "The queue had reached its quota of messages.",
}


def knows_the_cause(body):
    prompt = body["messages"][-1]["content"]
    causes = (cause for name, cause in INCIDENTS.items() if f"their {name}" in prompt)
    return [choice(next(causes, "Unknown."))] * body.get("n", 1)


def guesses(body):
    return [choice("Too many visitors came at once.")] * body.get("n", 1)


def edit(sheet):
    rows = list(csv.DictReader(io.StringIO(sheet)))
    rows[0]["input"] += " Kiosks still worked."
    with Path("sheet.csv").open("w", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])


@pytest.mark.slow
def test_a_team_gets_from_its_folder_to_the_better_model(
    configure, cloudir, sql, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_API_KEY", "for-the-stand-in")
    Path("postmortems").mkdir()
    for day, (name, cause) in enumerate(INCIDENTS.items(), start=10):
        Path(f"postmortems/{name}.md").write_text(
            f"# 2026-03-{day} Review\n## Summary\nFor an hour, riders could not open their {name} "
            f"in the app. {cause}\n## Root cause\n{cause}"
        )
    shown = {}
    with ChatServer(knows_the_cause) as good, ChatServer(guesses) as poor:
        for model, server in (("gpt-5.2", poor), ("qwen3-32b", good)):
            configure(f'[models."{model}"]\nbase_url = "{server.url}"')
        configure('[sources.ours]\nallow_models = ["gpt-5.2", "qwen3-32b"]')  # as step 4 says
        for line in re.findall(r"(?m)^cloudir (.*)", PAGE.read_text()):
            command, _, sheet = line.partition(" > ")
            result = cloudir(*shlex.split(command))
            assert result.code == 0, (line, result.err)
            shown[command.split()[0]] = " ".join(f"{result.out} {result.err}".split())
            if sheet:
                edit(result.out)

    assert sql("SELECT count(*), count_if(input LIKE '%Kiosks%') FROM items") == [(10, 1)]
    assert "unranked" in shown["leaderboard"]
    assert "B is better" in shown["compare"]
    for command in ("leaderboard", "compare"):
        assert "So few items tell little: with 10" in shown[command]
    [query] = re.findall(r'cloudir sql "(.*?)"', shown["compare"])
    assert {row[0] for row in sql(query)} == set(INCIDENTS)
    assert f"qwen3-32b (zero-shot): {INCIDENTS['maps']}" in shown["show"]

    questions = Path("our-questions/questions.jsonl").read_text()
    assert len(questions.splitlines()) == 10
    assert not any(cause in questions for cause in INCIDENTS.values())
    answers = (json.loads(row) | {"answer": "A full disk."} for row in questions.splitlines())
    Path("answers.json").write_text(json.dumps(list(answers)))
    assert cloudir("import", "answers", "answers.json", "--model", "agent").code == 0
    assert sql("SELECT count(DISTINCT item_id) FROM scores WHERE model = 'agent'") == [(10,)]
    for refused in (["--source", "ours"], ["--format", "prompts"], ["--source", "our"]):
        assert cloudir("export", "other", *refused).code == 2
