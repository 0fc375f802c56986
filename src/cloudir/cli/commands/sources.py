"""The commands that list, probe and remove sources."""

from typing import Annotated

import typer

from cloudir.cli.app import DATA, app
from cloudir.cli.options import FormatOption
from cloudir.cli.output import note, printable, show_problems, show_rows
from cloudir.errors import BadInputError
from cloudir.records import TASKS
from cloudir.settings import load_settings
from cloudir.settings.sources import CATALOGUE, SourceSettings
from cloudir.store.files import job_lock
from cloudir.store.live import Store
from cloudir.store.snapshot import reading

group = typer.Typer()
app.add_typer(group, name="sources", rich_help_panel=DATA)

_COLUMNS = ("source", "vendor", "kind", "private", "enabled", "incidents", "items")


@group.callback(invoke_without_command=True)
def list_sources(context: typer.Context, form: FormatOption = "table") -> None:
    """List the sources, crawled and imported, and the vendors that can be turned on."""
    if context.invoked_subcommand:
        return
    settings, stored = load_settings(), {}
    if Store(settings.home).live_path.exists():
        with reading(settings.home) as session:
            stored = {row["source"]: row for row in session.rows("importing.sources")}
    rows = []
    for name in sorted({*settings.sources, *stored, *CATALOGUE}):
        entry = settings.sources.get(name)
        if name in CATALOGUE and not stored.get(name, {}).get("private"):
            entry = (entry or SourceSettings(enabled=False)).with_catalogue(name)
        row = stored.get(name) or {"source": name, "vendor": name, "incidents": 0, "items": 0}
        if entry:
            named = {"kind": entry.kind, "vendor": entry.vendor or row["vendor"]}
            row = {"private": not entry.urls} | row | named
        rows.append(row | {"enabled": entry.enabled if entry else row["private"]})
    show_rows([{name: row[name] for name in _COLUMNS} for row in rows], form, _COLUMNS)


@group.command()
def probe(
    url: Annotated[str, typer.Argument(help="The address of a status site, or of its feed.")],
) -> None:
    """Say what kind a site is, what it would give, and how to add it. Nothing is stored."""
    from cloudir.dataset.preview import tasks_with_items  # these are slow to import
    from cloudir.sources.probe import probe_site

    settings = load_settings()
    site = probe_site(settings, url)
    found = [tasks_with_items(incident, settings.labelling.screen) for incident in site.incidents]
    causes, fixes = (sum(task in tasks for tasks in found) for task in TASKS)
    counts = (
        f"Of its {len(found)} newest incidents, {sum(map(bool, found))} would give items: "
        f"{causes} a root cause and {fixes} a mitigation."
    )
    lines = [
        f"{site.url} is a site of the kind {site.kind}.",
        counts if found else "It shows no recent incident.",
        "To crawl it, put this in cloudir.toml:\n",
        site.settings_lines,
    ]
    print(printable("\n".join(lines)))


@group.command()
def remove(
    name: Annotated[str, typer.Argument(help="An imported source.")],
    yes: Annotated[bool, typer.Option("--yes", help="Confirm it. It cannot be undone.")] = False,
) -> None:
    """Delete a private source, with its labels, answers, thinking and embeddings."""
    from cloudir.annotation.in_progress import InProgress
    from cloudir.importing.removal import removable, remove_source
    from cloudir.models.batches import settle

    settings = load_settings()
    store = Store(settings.home)
    incidents = removable(store, name)
    if not yes:
        raise BadInputError(
            f"This would delete {name}, its {incidents:,} incidents and every answer to them. "
            "Add --yes to do so."
        )
    # The app holds reports in memory, and would write one back with its next submission.
    with job_lock(settings.home, "serve"):
        remove_source(store, name, InProgress(settings.home, settings.annotation).remove_source)
    print(f"Removed {name} and its {incidents:,} incidents.")
    show_problems(settle(settings))
    note("Backups and exports that were made earlier still hold its text. Delete those yourself.")
