from dataclasses import asdict
from importlib.resources import files

import typer

from cloudir.atomic import write_atomically
from cloudir.cli.app import OPERATE, app
from cloudir.cli.options import FormatOption
from cloudir.cli.output import show_rows
from cloudir.errors import BadInputError
from cloudir.settings import FILE_NAME, home_folder, load_settings
from cloudir.store.files import make_home


@app.command(rich_help_panel=OPERATE)
def init() -> None:
    """Write a settings file that explains the main settings and changes none."""
    path = home_folder() / FILE_NAME
    if path.exists():
        raise BadInputError(f"{path} exists already. Edit it, or move it away and run this again.")
    make_home(path.parent)
    template = (files("cloudir.settings") / "template.toml").read_bytes()
    write_atomically(path, template, is_private=True)  # it may come to hold a webhook's address
    print(path)


@app.command(rich_help_panel=OPERATE)
def doctor(form: FormatOption = "table") -> None:
    """Check the settings, disk, backups, browser, GPU, keys and servers, and say what to do."""
    from cloudir.deployments.doctor import Finding, findings

    settings = load_settings()
    enabled = f"{len(settings.chosen_sources())} sources, {len(settings.chosen_models())} models."
    found = [Finding("settings", "ok", enabled), *findings(settings)]
    show_rows([asdict(finding) for finding in found], form)
    if any(finding.state == "problem" for finding in found):
        raise typer.Exit(1)
