"""The release that ships in the package, read from the files beside this one.

cases.jsonl has one case a line. release.json has what else it freezes, and examples.json each
item's examples. fingerprints.jsonl tells whether a crawled report is the one that was read, and
no_case.json has the length of each report that was read and gave no case.
"""

import json
from functools import cache
from importlib.resources import files
from typing import Any

from cloudir.records import TASKS, content_hash, text_hash

NAME = "core-1"
_SHARED = ("source", "incident_id", "split", "started_at", "failure_type", "url", "findings")


@cache
def manifest() -> dict[str, Any]:
    found: dict[str, Any] = json.loads(_text("release.json"))
    return found


def cases() -> list[dict[str, Any]]:
    return [json.loads(line) for line in _text("cases.jsonl").splitlines()]


def fingerprints() -> list[dict[str, Any]]:
    return [json.loads(line) for line in _text("fingerprints.jsonl").splitlines()]


def words_without_case() -> dict[tuple[str, str], int]:
    sources = json.loads(_text("no_case.json"))
    return {(name, post): words for name in sources for post, words in sources[name].items()}


def items() -> list[dict[str, Any]]:
    """A title is the vendor's own words, so an item has none."""
    return [
        {name: case[name] for name in (*_SHARED, "vendor")}
        | {"item_id": text_hash(f"{case['source']}/{case['incident_id']}/{task}"), "task": task}
        | {"input": case["symptoms"], "reference": case[task], "tier": "model", "title": None}
        for case in cases()
        for task in TASKS
        if case[task]
    ]


def asking(of_items: list[dict[str, Any]]) -> dict[str, Any]:
    """As any release stores it. The examples are items of its own, so the files only name them."""
    keys, texts = {}, {}
    for item in of_items:
        told = {name: item[name] for name in ("input", "reference")}
        version = content_hash(*told.values())
        keys[item["item_id"]] = key = f"{item['item_id']}/{version}"
        texts[key] = {"example_id": item["item_id"], "version": version} | told
    named = json.loads(_text("examples.json"))
    examples = {item_id: [keys[each] for each in ids.split()] for item_id, ids in named.items()}
    used = {key: texts[key] for chosen in examples.values() for key in chosen}
    ends = {(case["source"], case["incident_id"]): case["ended_at"] for case in cases()}
    ended = {i["item_id"]: end for i in of_items if (end := ends[i["source"], i["incident_id"]])}
    return {**manifest()["asking"], "ended": ended, "examples": examples, "example_texts": used}


def _text(name: str) -> str:
    return (files(__name__) / name).read_text(encoding="utf-8")
