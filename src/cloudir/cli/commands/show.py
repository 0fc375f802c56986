from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated

import typer
from rich.console import Console
from rich.text import Text

from cloudir.cli.app import READ, app
from cloudir.cli.output import WIDTH, Row, printable
from cloudir.errors import BadInputError
from cloudir.settings import home_folder
from cloudir.store.session import Session
from cloudir.store.snapshot import reading

# Where spans overlap, the earlier entry gives the colour.
_STYLES = {
    "leak": "reverse",
    "root_cause": "red",
    "mitigation": "green",
    "finding": "bright_magenta",
    "summary": "cyan",
    "impact": "yellow",
    "prevention": "magenta",
    "diagnosis": "blue",
    "workaround": "bright_blue",
}


@app.command(rich_help_panel=READ)
def show(
    identifier: Annotated[str, typer.Argument(metavar="ID", help="An incident's or an item's id.")],
    source: Annotated[str | None, typer.Option(help="The source, if several have that id.")] = None,
) -> None:
    """Show an incident with its label, its items and each model's first answer."""
    console = Console(width=WIDTH)
    with reading(home_folder()) as session:
        incident = _find(session, identifier.strip(), source)
        for line in (*_header(incident), Text(), _marked(incident), *_items(session, incident)):
            console.print(line)


def _find(session: Session, identifier: str, source: str | None) -> Row:
    found = session.rows("show.incidents", id=identifier, source=source)
    if not found:
        raise BadInputError(
            f"No incident or item{f' of {source}' if source else ''} has the id {identifier!r}. "
            'List them with: cloudir sql "SELECT source, incident_id, title FROM incidents"'
        )
    if len(found) > 1:
        sources = ", ".join(row["source"] for row in found)
        raise BadInputError(f"{identifier!r} is an id in {sources}. Choose one with --source.")
    return found[0]


def _header(incident: Row) -> Iterator[Text]:
    yield _line("Incident", f"{incident['source']} {incident['incident_id']}")
    if incident["url"]:
        yield _line("Address", incident["url"])
    reason = incident["duplicate_of"] or incident["excluded"]
    yield _line("Stage", f"{incident['stage']} ({reason})" if reason else incident["stage"])
    if incident["label_id"]:
        facts = [f"{incident['tier']}, by {incident['author']}"]
        facts += [
            f"{name} {incident[name]}" for name in ("version", "confidence") if incident[name]
        ]
        yield _line("Label", ", ".join(facts))


def _marked(incident: Row) -> Text:
    """The report with each span coloured, and named too, for terminals without colour."""
    report, spans = incident["report"], incident["spans"]
    cuts = sorted({0, len(report), *(span[edge] for span in spans for edge in ("start", "end"))})
    text, named = Text(), list[str]()
    for start, end in pairwise(cuts):
        covering = {span["field"] for span in spans if span["start"] <= start < span["end"]}
        fields = [field for field in _STYLES if field in covering]
        piece = printable(report[start:end])
        if fields != named and piece.strip():
            gap = len(piece) - len(piece.lstrip())
            text.append(piece[:gap]).append(f"«{', '.join(fields) or 'end'}» ", "dim")
            piece, named = piece[gap:], fields
        text.append(piece, _STYLES[fields[0]] if fields else "")
    return text


def _items(session: Session, incident: Row) -> Iterator[Text]:
    key = {"source": incident["source"], "event": incident["event_id"]}
    for declined in session.rows("importing.declined", source=incident["source"]):
        if declined["incident_id"] == incident["incident_id"]:
            yield _line("The labeller wrote no case", declined["reason"])
    for finding in session.rows("show.findings", **key):
        if finding["position"] == 1:
            yield Text()
        yield _line(f"Finding {finding['position']} ({finding['topic']})", finding["text"])
    for proposal in session.rows("show.proposals", label=incident["label_id"], **key):
        yield Text()
        if proposal["item_id"]:
            facts = [f"item {proposal['item_id']}", proposal["split"], proposal["failure_type"]]
            state = ", ".join(facts + ["provisional"] * proposal["provisional"])
        else:
            state = f"no item. {incident['excluded'] or proposal['reason']}"
        yield _line(proposal["task"], state, _STYLES[proposal["task"]])
        if proposal["reference"]:
            yield _line("Input", proposal["input"])
            yield _line("Reference", proposal["reference"])
        for answer in session.rows("show.first_answers", item=proposal["item_id"]):
            text = answer["text"] or f"({answer['outcome']})"
            yield _line(f"{answer['model']} ({answer['mode']})", text)


def _line(name: str, text: str, colour: str = "") -> Text:
    return Text.assemble((printable(f"{name}: "), f"bold {colour}"), printable(text))
