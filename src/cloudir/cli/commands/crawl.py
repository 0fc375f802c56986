from datetime import datetime
from typing import Annotated

import typer

from cloudir.cli.app import RUN, app
from cloudir.cli.options import FormatOption, SourcesOption
from cloudir.cli.output import reported, show_rows
from cloudir.settings import load_settings
from cloudir.store.snapshot import reading


@app.command(rich_help_panel=RUN)
def crawl(
    sources: SourcesOption = None,
    since: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Leave out older history.")
    ] = None,
    reparse: Annotated[
        bool, typer.Option("--reparse", help="Parse the stored pages again, with no network.")
    ] = False,
    form: FormatOption = "table",
) -> None:
    """Fetch new reports, validate and label them, and queue them for annotation."""
    settings = load_settings()
    day = since and since.date()
    from cloudir.deployments.launch import launch
    from cloudir.flows.crawl import crawl as crawl_flow

    problems = launch(settings, crawl_flow, sources=sources, since=day, reparse=reparse)
    with reported(problems), reading(settings.home) as session:
        show_rows(session.rows("crawl.totals"), form)
