from collections.abc import Iterator, Sequence
from itertools import pairwise
from textwrap import indent
from typing import Annotated

import typer
from rich.console import Console
from rich.text import Text

from cloudir.cli.app import READ, app
from cloudir.cli.options import ReleaseOption
from cloudir.cli.output import WIDTH, Row, printable
from cloudir.errors import BadInputError
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.records import LIVE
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
    release: ReleaseOption = None,
) -> None:
    """Show an incident with its label, its items, and each model's first answer and its scores."""
    identifier, console = identifier.strip(), Console(width=WIDTH)
    with reading(home_folder()) as session:
        ItemFilter(release or LIVE).check(session)
        own = [] if release else session.rows("show.incidents", id=identifier, source=source)
        found = own or session.rows(
            "show.release_items", id=identifier, source=source, release=release
        )
        _check_one(found, identifier, source, release)
        if own:
            lines = [*_header(own[0]), Text(), _marked(own[0]), *_items(session, own[0])]
        else:
            lines = [*_of_release(session, found)]
    for line in lines:
        console.print(line)


def _check_one(
    found: Sequence[Row], identifier: str, source: str | None, release: str | None
) -> None:
    if not found:
        place = f" of {source or release}" * bool(source or release)
        view = "release_scores" if release else "incidents"
        raise BadInputError(
            f"No incident or item{place} has the id {identifier!r}. "
            f'List them with: cloudir sql "SELECT DISTINCT source, incident_id FROM {view}"'
        )
    if len(sources := dict.fromkeys(row["source"] for row in found)) > 1:
        raise BadInputError(
            f"{identifier!r} is an id in {', '.join(sources)}. Choose one with --source."
        )


def _of_release(session: Session, items: Sequence[Row]) -> Iterator[Text]:
    first = items[0]
    yield _line("Incident", f"{first['source']} {first['incident_id']}")
    yield _line("Release", first["release"])
    if first["url"]:
        yield _line("Address", first["url"])
    yield from _findings(first["findings"] or [])
    for item in items:
        facts = f"item {item['item_id']}", item["split"], item["failure_type"]
        yield from _item(session, item["release"], item, ", ".join(filter(None, facts)))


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
    yield from _findings(session.rows("show.findings", **key))
    for proposal in session.rows("show.proposals", label=incident["label_id"], **key):
        if proposal["item_id"]:
            facts = [f"item {proposal['item_id']}", proposal["split"], proposal["failure_type"]]
            state = ", ".join(facts + ["provisional"] * proposal["provisional"])
        else:
            state = f"no item. {incident['excluded'] or proposal['reason']}"
        yield from _item(session, LIVE, proposal, state)


def _findings(findings: Sequence[Row]) -> Iterator[Text]:
    yield from [Text()] * bool(findings)
    for position, finding in enumerate(findings, start=1):
        yield _line(f"Finding {position} ({finding['topic']})", finding["text"])


def _item(session: Session, release: str, item: Row, state: str) -> Iterator[Text]:
    yield Text()
    yield _line(item["task"], state, _STYLES[item["task"]])
    if item["reference"]:
        yield _line("Input", item["input"])
        yield _line("Reference", item["reference"])
    turns = session.rows("turns.of_items", release=release, item=item["item_id"])
    for answer in session.rows("show.first_answers", release=release, item=item["item_id"]):
        name = f"{answer['model']} ({answer['mode']}{', imported' * answer['imported']})"
        for turn in turns if answer["mode"] == "agent" else ():
            if turn["model"] == answer["model"]:
                yield _line(name, f"{turn['step'].upper()}: {turn['argument']}", "dim")
                yield Text(printable(indent(turn["result"], "  ")), "dim")
        yield _line(name, answer["text"] or f"({answer['outcome']})")
        if scores := [f"{each['metric']} {each['top1']:.1f}" for each in answer["scores"]]:
            yield Text(f"  {', '.join(scores)}", "dim")


def _line(name: str, text: str, colour: str = "") -> Text:
    return Text.assemble((printable(f"{name}: "), f"bold {colour}"), printable(text))
