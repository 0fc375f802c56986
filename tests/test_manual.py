"""The manual's commands are run, its settings are loaded, and its links lead somewhere."""

import json
import re
import shlex
from pathlib import Path

import polars as pl
import pytest

from cloudir import core, score
from cloudir.settings import load_settings
from tests.support import reference
from tests.support.chat_server import ChatServer, choice

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These run until stopped or start a process of their own, and have their own tests.
TESTED_APART = ("serve", "demo")
IN_THE_SAMPLE = {
    "github": "quillforge",
    "azure": "orvane",
    "dk61qxd21mtl": "qf01",
    "/mnt/elsewhere": "elsewhere",
}
POSTMORTEM = {
    "id": "PM-1",
    "title": "Checkout pages returned errors",
    "date": "2026-03-04",
    "summary": "For 40 minutes, about a third of the shop's customers could not pay for an order.",
    "root cause": "A migration locked the orders table on the primary database.",
    "mitigation": "We cancelled the migration and restarted the workers.",
}


def blocks(page, language):
    return re.findall(rf"^```(?:{language})\n(.*?)^```", page.read_text(), flags=re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def commands(page):
    lines = re.findall(r"^(?:\.venv/bin/)?cloudir (.*)", "".join(blocks(page, "sh|bash")), re.M)
    if page.name == "own-postmortems.md":  # importing/test_walkthrough.py runs those
        return []
    typed = [shlex.split(line, comments=True) for line in lines]
    return [words for words in typed if words[0] not in TESTED_APART]


def stand_in(body):
    verdict = json.dumps({"reason": "It names another cause.", "verdict": "reasoning_error"})
    return [choice(verdict if "response_format" in body else "A bad deploy.")] * body.get("n", 1)


def write_the_readers_files(item_id):
    pl.DataFrame([POSTMORTEM]).write_excel("postmortems.xlsx")
    Path("wiki-export").mkdir()
    Path("wiki-export/2026-05-01-search.md").write_text(
        "# Search was slow\n\n## Summary\nFor an hour, every product search in the shop took more "
        "than ten seconds to answer.\n\n## Why it broke\nA cache node ran out of memory.\n"
    )
    Path("answers.jsonl").write_text(json.dumps({"item_id": item_id, "answer": "A bad deploy."}))
    Path("github.json").write_text(blocks(ROOT / "docs" / "annotation-app.md", "json")[0])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_settings_load_and_the_links_lead_somewhere(page, home):
    for settings in blocks(page, "toml"):
        (home / "cloudir.toml").write_text(settings)
        load_settings()
    for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        assert not heading or heading in anchors(target), (file, heading)


def test_the_reference_is_up_to_date():
    assert reference.PAGE.read_text("utf-8") == reference.current_page(), reference.__doc__


@pytest.mark.slow
def test_the_readmes_case_is_real_and_its_answers_get_those_scores():
    rows = re.findall(r"^\| [AT].*? \| (.*?) \| ?(\d*) ?\|$", PAGES[0].read_text(), re.M)
    (symptoms, _), (cause, _), *answers = rows
    assert (symptoms, cause) in {(each["symptoms"], each["root_cause"]) for each in core.cases()}
    scores = score([text for text, _ in answers], [cause] * len(answers), "match")["match"]
    assert list(scores) == pytest.approx([int(said) for _, said in answers], abs=1.5)


@pytest.mark.slow
def test_every_command_runs(evaluated, sites, configure, cloudir, sql, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_API_KEY", "for-the-stand-in")
    write_the_readers_files(sql("SELECT item_id FROM items")[0][0])
    with ChatServer(stand_in) as server:
        for model in ("gpt-6.1-terra", "gpt-5.2", "qwen3-32b"):
            configure(f'[models."{model}"]\nbase_url = "{server.url}"\nlimit = 8')
        outcomes = {}
        for words in (words for page in PAGES for words in commands(page)):
            words = [IN_THE_SAMPLE.get(word, word) for word in words]
            if "--base-url" in words:
                words[words.index("--base-url") + 1] = server.url
            if words[0] == "restore":
                words[1] = next(Path("elsewhere").iterdir())
            with monkeypatch.context() as patch:
                if words == ["init"]:
                    patch.setenv("CLOUDIR_HOME", str(tmp_path / "new"))
                outcomes[" ".join(map(str, words))] = cloudir(*words)
    assert len(outcomes) > 30
    assert {typed: result.err for typed, result in outcomes.items() if result.code} == {}
