import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from cloudir.cli.app import RUN, app
from cloudir.cli.commands.forecast import show_forecast_totals
from cloudir.cli.commands.leaderboard import show_leaderboard
from cloudir.cli.output import note, show_problems
from cloudir.settings import load_settings

_NEXT = """
The reports above are invented. example-answers are guesses that come with the demo, and no model's
result. So small a model as SmolLM2 shows only that the pipeline works. Try:

  export CLOUDIR_HOME={home}
  {cloudir} leaderboard --metric rouge_l
  {cloudir} leaderboard --forecasts
  {cloudir} forecast verify
  {cloudir} compare example-answers constant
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
    from cloudir.deployments.one_off import run_demo

    home = home.expanduser().absolute()
    problems = run_demo(home)
    show_problems(problems)
    show_leaderboard(load_settings(), "table")
    note("Forecasts, sealed before the newest reports were explained, and resolved since:")
    show_forecast_totals(home, "table")
    command = "cloudir" if sys.argv[0].endswith(".py") else shlex.quote(sys.argv[0])
    note(_NEXT.format(home=shlex.quote(str(home)), cloudir=command))
    if any(problem.failed and problem.cause != "download" for problem in problems):
        raise typer.Exit(1)
