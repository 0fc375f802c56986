"""Write docs/reference.md from --help and the template: python -m tests.support.reference"""

from importlib.resources import files
from inspect import signature
from pathlib import Path

import typer

from cloudir.cli import _load_commands, app
from cloudir.cli.options import _item_filter

PAGE = Path(__file__).parents[2] / "docs" / "reference.md"
_OPENING = """# Commands and settings

<!-- Written by: python -m tests.support.reference -->

Results go to stdout, and progress to stderr. Exit 0: done, perhaps with warnings. 1: something
failed, and the rest was kept. 2: bad usage, settings or input, and nothing changed.
"""
_FILTER = set(signature(_item_filter).parameters)


def current_page():
    _load_commands([])
    root = typer.main.get_command(app)
    shared = [each for each in root.commands["leaderboard"].params if each.name in _FILTER]
    template = (files("cloudir.settings") / "template.toml").read_text(encoding="utf-8")
    lines = [_OPENING, "## The filter", "", *_table(shared, root), "## Commands", ""]
    lines += _commands(root, "cloudir")
    lines += ["## Settings", "", "`cloudir init` writes this as `$CLOUDIR_HOME/cloudir.toml`.", ""]
    return "\n".join([*lines, f"```toml\n{template}```\n"])


def _commands(command, name):
    own, text = command.params, command.help
    if {each.name for each in own} >= _FILTER:
        own = [each for each in own if each.name not in _FILTER]
        text += " It takes [the filter](#the-filter)."
    yield from [f"### `{name}`", "", text, "", *_table(own, command)]
    for word, part in sorted(getattr(command, "commands", {}).items()):
        yield from _commands(part, f"{name} {word}")


def _table(parameters, command):
    records = [each.get_help_record(typer.Context(command)) for each in parameters]
    rows = [[cell.replace("|", "\\|") for cell in record] for record in records if record]
    lines = [f"| `{typed}` | {' '.join(meaning.split())} |" for typed, meaning in rows]
    return ["| Option | Meaning |", "|---|---|", *lines, ""] if lines else []


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
