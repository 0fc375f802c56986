from datetime import datetime
from typing import Annotated

import typer

from cloudir.cli.app import RUN, app
from cloudir.cli.options import FormatOption, SourcesOption
from cloudir.cli.output import show_rows
from cloudir.cli.running import exit_if_failed, run_flow
from cloudir.errors import BadInputError
from cloudir.settings import Settings, load_settings
from cloudir.settings.section import heading
from cloudir.settings.sources import CATALOGUE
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
    if reparse and since:
        raise BadInputError("--reparse reads every stored page, so leave out --since.")
    if sources:
        _check_crawled(settings, sources)
    day = since and since.date()
    from cloudir.flows.crawl import crawl as crawl_flow

    problems = run_flow(settings, crawl_flow, sources=sources, since=day, reparse=reparse)
    with reading(settings.home) as session:
        show_rows(session.rows("crawl.totals"), form)
    exit_if_failed(problems)


def _check_crawled(settings: Settings, sources: list[str]) -> None:
    from cloudir.sources.storage import crawled_sources  # slow to import

    for name in sources:
        if name in CATALOGUE and name not in settings.sources:
            raise BadInputError(
                f"{name} is off. Add the line {heading('sources', name)} to cloudir.toml."
            )
    chosen, entries = settings.chosen_sources(sources), crawled_sources(settings)
    for name in chosen:
        if not entries[name].urls:
            raise BadInputError(
                f"{name} is for imports, so it is never crawled. Use cloudir import reports."
            )
