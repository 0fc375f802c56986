"""A page for each incident that has an item, and the page that finds them."""

import shlex
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from cloudir.publishing import storage
from cloudir.publishing.site import search
from cloudir.publishing.site.boards import Boards
from cloudir.publishing.site.folder import Files
from cloudir.publishing.site.pages import Pages, incident_path
from cloudir.records import LIVE
from cloudir.scoring.metrics import in_order_shown


def files(pages: Pages, boards: Boards, without_items: Sequence[Mapping[str, Any]]) -> Files:
    session, answers, turns = boards.session, defaultdict(list), defaultdict(list)
    for turn in session.rows("turns.of_items", release=LIVE, item=None):
        turns[turn["item_id"], turn["model"], "agent"].append(turn)
    for answer in session.rows("site.first_answers", metric=pages.rank_by):
        answer["turns"] = turns[answer["item_id"], answer["model"], answer["mode"]]
        answers[answer["item_id"]].append(answer)
    posts = {(row["source"], row["event_id"]): row["names"] for row in session.rows("site.posts")}
    newest_first = storage.public_items(session, LIVE)
    metrics, entries = in_order_shown(pages.rank_by), []
    for event, grouped in groupby(newest_first, lambda item: (item.source, item.incident_id)):
        path, items = incident_path(*event), list(grouped)
        values = {"items": items, "answers": answers, "metrics": metrics, "marked": boards.marks}
        yield pages.render(path, "incident.html", command=_show_command(*event), **values)
        entries.append(search.entry_of(path, items, posts.get(event, [])))
    entries += map(search.entry_without_item, without_items)
    yield from search.index_files(entries)
    sources = {entry["source"] for entry in entries}
    index = search.index_facts(entries)
    yield pages.render("incidents.html", "incidents.html", sources=sources, index=index)


def _show_command(source: str, incident_id: str) -> str:
    end_of_options = ["--"] if incident_id.startswith("-") else []
    return shlex.join(["cloudir", "show", "--source", source, *end_of_options, incident_id])
