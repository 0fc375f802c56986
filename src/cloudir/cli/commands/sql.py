import sys
import textwrap
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Annotated

import typer

from cloudir.cli.app import READ, app
from cloudir.cli.options import FormatOption
from cloudir.cli.output import WIDTH, Format, note, show_rows, show_table
from cloudir.errors import BadInputError
from cloudir.settings import check_names, home_folder, load_settings
from cloudir.store.adhoc import ask, meaning
from cloudir.store.session import scripts
from cloudir.store.snapshot import reading

_CHOOSE_ONE = "Give exactly one of: a query, --file, --question, --questions or --schema."


@app.command(rich_help_panel=READ)
def sql(
    query: Annotated[
        str | None,
        typer.Argument(
            help="One SELECT, in DuckDB's dialect. Read from standard input if left out."
        ),
    ] = None,
    file: Annotated[Path | None, typer.Option(help="Run the query in this file.")] = None,
    question: Annotated[str | None, typer.Option(help="Run the saved query of this name.")] = None,
    questions: Annotated[bool, typer.Option("--questions", help="List the saved queries.")] = False,
    schema: Annotated[bool, typer.Option("--schema", help="Describe every view.")] = False,
    form: FormatOption = "table",
) -> None:
    """Run read-only SQL on the snapshot."""
    given = sum(
        choice not in (None, False) for choice in (query, file, question, questions, schema)
    )
    if given > 1 or (not given and sys.stdin.isatty()):
        raise BadInputError(_CHOOSE_ONE)
    if schema:
        _show_schema(form)
    elif questions:
        saved = scripts("queries").items()
        show_rows([{"question": name, "asks": meaning(text)} for name, text in saved], form)
    else:
        text = _query_text(query, file, question)
        ranking = {"metric": _ranking()} if question and "$metric" in text else {}
        columns, rows = ask(home_folder(), text, **ranking)
        show_rows(rows, form, columns)


def _ranking() -> str:
    metric = load_settings().scoring.rank_by
    note(f"Scores are by {metric}, which rank_by under [scoring] names.")
    return metric


def _query_text(query: str | None, file: Path | None, question: str | None) -> str:
    if question is not None:
        check_names("question", [question], known := scripts("queries"))
        return known[question]
    if query is not None and query != "-":
        return query
    from cloudir.importing.files import read_text

    text = read_text(file) if file else sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    if not text.strip():
        raise BadInputError(f"{file or 'Standard input'} holds no SQL. {_CHOOSE_ONE}")
    return text


def _show_schema(form: Format) -> None:
    with reading(home_folder()) as session:
        rows = session.rows("adhoc.schema")
    if form != "table":
        show_rows(rows, form)
        return
    for (view, row_is), columns in groupby(rows, itemgetter("view", "row_is")):
        print(textwrap.fill(f"{view}: {row_is}", WIDTH))
        show_table(list(columns), ["column", "type", "meaning"])
        print()
