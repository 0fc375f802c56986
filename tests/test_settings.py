import tomllib

import pytest

from cloudir.errors import BadInputError
from cloudir.settings import load_settings
from cloudir.settings.section import heading


def test_no_file_gives_the_five_sources_and_only_the_baselines(home, monkeypatch):
    (home / "cloudir.toml").unlink()
    monkeypatch.setenv("OPENAI_API_KEY", "turns-nothing-on")
    settings = load_settings()
    assert list(settings.chosen_sources()) == [
        "github", "atlassian", "google_cloud", "google_workspace", "azure",
    ]  # fmt: skip
    assert list(settings.chosen_models()) == ["constant", "copy-input", "nearest-incident"]


def test_an_empty_entry_turns_a_built_in_model_on(configure):
    assert "smollm2-135m" in configure("[models.smollm2-135m]").chosen_models()


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("[sources.x", "not valid TOML"),
        ("[sorces.x]", "sorces: there is no such setting"),
        ('[sources.x]\nkind = "statuspage"\nurls = ["x.example"]', "not a web address"),
        (
            '[sources.x]\nkind = "statuspage"\nurls = "https://x.example"',
            "urls: this must be a list",
        ),
        ('[models.x]\nmodel = "m"', "models.x.backend: this setting is required"),
        ('[models.x]\nbackend = "openai"\nmodel = "m"', "base_url"),
        ('[scoring]\njudge = "gpt-52"', "scoring.judge: .*Did you mean gpt-5.2"),
        ("[models]\nx = 3", "models.x: this must be a table"),
    ],
)
def test_a_mistake_names_the_file_and_the_place(configure, text, told):
    with pytest.raises(BadInputError, match=rf"cloudir\.toml.*{told}"):
        configure(text)


def test_a_file_from_notepad_reads_the_same(home):
    path, clean = home / "cloudir.toml", load_settings()
    path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert load_settings() == clean


def test_a_heading_in_a_message_is_the_table_of_that_name():
    assert tomllib.loads(heading("models", "gpt-4.1")) == {"models": {"gpt-4.1": {}}}
