"""The index that static/search.js reads, in small files, so that a search loads only a few.

They are scripts, since a page that is opened from a folder may not fetch.
"""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import pairwise
from typing import Any, TypedDict

from cloudir.publishing.release import PublicItem
from cloudir.publishing.site.folder import Files
from cloudir.publishing.site.wording import STAGES
from cloudir.records import content_hash

_ENTRIES_IN_A_FILE = 5
_WORD_FILES = 251
# A word's file depends on its first letters alone, so that it is found by its beginning.
_KEY_LETTERS = 3
_WORD = re.compile(r"[^\W_]+")


class Entry(TypedDict):
    """An incident. Its `texts` are searched, and the first with a hit gives the excerpt.

    One with no item has no `path`, and `why` gives the reason.
    """

    path: str
    why: str
    source: str
    day: str
    title: str
    facts: str
    texts: list[str]


def entry_of(path: str, items: Sequence[PublicItem], names: Sequence[str]) -> Entry:
    """`names` are the ids, addresses and titles of all the incident's posts."""
    first = items[0]
    texts = [
        *(item.reference for item in items),
        *(item.input for item in items),
        *names,
        *(item.item_id for item in items),
    ]
    return _entry(dict(first), texts, path=path)


def entry_without_item(incident: Mapping[str, Any]) -> Entry:
    return _entry(incident, incident["names"], why=f"No item. {STAGES[incident['stage']]}.")


def _entry(incident: Mapping[str, Any], texts: list[str], path: str = "", why: str = "") -> Entry:
    began, vendor = incident["started_at"], incident["vendor"]
    return Entry(
        path=path,
        why=why,
        source=incident["source"],
        day=f"{began:%Y-%m-%d}" if began else "",
        title=incident["title"] or incident["incident_id"],
        facts=f"{vendor} · {began.day} {began:%B %Y}" if began else vendor,
        texts=list(dict.fromkeys([*texts, incident["source"]])),
    )


def index_facts(entries: Sequence[Entry]) -> dict[str, object]:
    """The version keeps a browser from mixing two nights' files."""
    sizes = {"total": len(entries), "per-file": _ENTRIES_IN_A_FILE, "word-files": _WORD_FILES}
    sizes["with-items"] = sum(bool(entry["path"]) for entry in entries)
    return {"version": content_hash(entries), "key-letters": _KEY_LETTERS, **sizes}


def index_files(entries: Sequence[Entry]) -> Files:
    holders = defaultdict(list)
    for number, entry in enumerate(entries):
        text = " ".join([entry["title"], entry["facts"], *entry["texts"]]).lower()
        keys = f"@{entry['source']}", f"#{entry['day']}"
        for word in {*_WORD.findall(text), *keys}:
            holders[word].append(number)
    by_file: list[dict[str, list[int]]] = [{} for _ in range(_WORD_FILES)]
    for word, numbers in sorted(holders.items()):
        by_file[_file_of(word)][word] = [b - a for a, b in pairwise([0, *numbers])]
    for number, words in enumerate(by_file):
        yield _script(f"words-{number}", words)
    for number, start in enumerate(range(0, len(entries), _ENTRIES_IN_A_FILE)):
        own = entries[start : start + _ENTRIES_IN_A_FILE]
        yield _script(f"entries-{number}", own)


def _file_of(word: str) -> int:
    return (
        reduce(lambda sum_, letter: 31 * sum_ + ord(letter), word[:_KEY_LETTERS], 0) % _WORD_FILES
    )


def _script(name: str, value: object) -> tuple[str, str]:
    return f"search/{name}.js", f'received("{name}",{json.dumps(value, separators=(",", ":"))});'
