from typing import Annotated

import typer

from cloudir.annotation import annotators
from cloudir.cli.app import OPERATE, app
from cloudir.cli.options import FormatOption
from cloudir.cli.output import note, show_rows
from cloudir.settings import load_settings
from cloudir.store.live import Store
from cloudir.store.snapshot import reading

group = typer.Typer(help="Say who may sign in to the annotation app.", no_args_is_help=True)
app.add_typer(group, name="annotator", rich_help_panel=OPERATE)

Name = Annotated[str, typer.Argument(help="The name that their labels are credited to.")]


@group.command()
def add(name: Name) -> None:
    """Print a personal sign-in link. Any earlier link of this person stops working."""
    settings = load_settings()
    token = annotators.add(Store(settings.home), name)
    # A browser sends no fragment, so the token reaches no log.
    print(f"{settings.annotation.address}/sign-in#{token}")
    note("The link is shown only now. It works while `cloudir serve` runs, until it is revoked.")
    with reading(settings.home) as session:
        for advice in annotators.withheld(session, settings, [name.strip()]):
            note(advice)


@group.command("list")
def list_annotators(form: FormatOption = "table") -> None:
    """List the annotators, and how much each has done."""
    home = load_settings().home
    with reading(home) as session:
        counts = {row.pop("annotator"): row for row in session.rows("annotators.counts")}
    rows = [
        {"name": each.name, "active": bool(each.token_hash), "added_at": each.added_at}
        | counts.get(each.name, {"annotations": 0, "reviews": 0})
        for each in annotators.everyone(Store(home))
    ]
    show_rows(rows, form, ["name", "active", "added_at", "annotations", "reviews"])


@group.command()
def revoke(name: Name) -> None:
    """Sign a person out everywhere, at once. Their labels stay."""
    annotators.revoke(Store(load_settings().home), name)
    note(f"{name} can no longer sign in.")
