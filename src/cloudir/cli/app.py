"""The command tree, which the modules of `commands/` add themselves to."""

from typing import Annotated

import typer

PANELS = RUN, READ, DATA, OPERATE = (
    "Run the benchmark",
    "Read the results",
    "Bring and share data",
    "Operate",
)

app = typer.Typer(
    help="How well do language models find the root cause and the mitigation of cloud incidents?",
    epilog="All state lives in $CLOUDIR_HOME (default ~/.cloudir). Start with: cloudir demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.callback(invoke_without_command=True)
def _options(
    shows_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if shows_version:
        from importlib.metadata import version

        print(f"cloudir {version('cloudir-live')}")
        raise typer.Exit


importer = typer.Typer(
    help="Bring your own reports, labels or answers, or a release.", no_args_is_help=True
)
app.add_typer(importer, name="import", rich_help_panel=DATA)
