import os
import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from cloudir.cli.app import RUN, app
from cloudir.cli.commands.leaderboard import show_leaderboard
from cloudir.cli.output import note
from cloudir.cli.running import exit_if_failed, run_flow
from cloudir.errors import BadInputError
from cloudir.settings import FILE_NAME, load_settings
from cloudir.text.pretrained import DOWNLOAD_FAILURE

_NEXT = """
The reports above are invented, and so small a model shows only that the pipeline works. Try:

  export CLOUDIR_HOME={home}
  {cloudir} leaderboard --metric bertscore
  {cloudir} sql "SELECT input, reference FROM items LIMIT 3"
  {cloudir} status

Then, on the real status sites:

  unset CLOUDIR_HOME; {cloudir} refresh"""


@app.command(rich_help_panel=RUN)
def demo(
    home: Annotated[Path, typer.Option(help="Where the demo keeps its state.")] = Path(
        "~/.cloudir-demo"
    ),
) -> None:
    """Run the whole pipeline on a bundled sample of invented reports, with no key."""
    from cloudir.sample import SampleSites, demo_settings

    home = home.expanduser().absolute()
    _prepare(home, demo_settings())
    with SampleSites() as sites:
        os.environ.update(CLOUDIR_HOME=str(home), CLOUDIR_MIRROR=sites.address)
        settings = load_settings()
        problems = run_flow(settings, "refresh.refresh")
    show_leaderboard(settings, "table")
    command = "cloudir" if sys.argv[0].endswith(".py") else shlex.quote(sys.argv[0])
    note(_NEXT.format(home=shlex.quote(str(home)), cloudir=command))
    exit_if_failed([problem for problem in problems if DOWNLOAD_FAILURE not in problem.message])


def _prepare(home: Path, settings: str) -> None:
    """Invented reports must never mix with real ones, so the folder is new or a demo's."""
    path = home / FILE_NAME
    if path.exists() and settings.splitlines()[0] in path.read_text(encoding="utf-8"):
        return
    if home.exists() and any(home.iterdir()):
        raise BadInputError(f"{home} holds something other than a demo. Give --home a new folder.")
    home.mkdir(parents=True, exist_ok=True)
    path.write_text(settings, encoding="utf-8")
