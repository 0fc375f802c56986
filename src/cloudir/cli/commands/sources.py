"""The commands that list and remove sources."""

import typer

from cloudir.cli.app import DATA, app
from cloudir.cli.options import FormatOption
from cloudir.cli.output import show_rows
from cloudir.settings import load_settings
from cloudir.store.live import Store
from cloudir.store.snapshot import reading

group = typer.Typer()
app.add_typer(group, name="sources", rich_help_panel=DATA)

_COLUMNS = ("source", "vendor", "kind", "private", "enabled", "incidents", "items")


@group.callback(invoke_without_command=True)
def list_sources(context: typer.Context, form: FormatOption = "table") -> None:
    """List the sources, crawled and imported."""
    if context.invoked_subcommand:
        return
    settings, stored = load_settings(), {}
    if Store(settings.home).live_path.exists():
        with reading(settings.home) as session:
            stored = {row["source"]: row for row in session.rows("importing.sources")}
    rows = []
    for name in sorted({*settings.sources, *stored}):
        entry = settings.sources.get(name)
        row = stored.get(name) or {"source": name, "vendor": name, "incidents": 0, "items": 0}
        if entry:
            named = {"kind": entry.kind, "vendor": entry.vendor or row["vendor"]}
            row = {"private": not entry.urls} | row | named
        rows.append(row | {"enabled": entry.enabled if entry else row["private"]})
    show_rows([{name: row[name] for name in _COLUMNS} for row in rows], form, _COLUMNS)
