"""What only a file's neighbours show: its template's text, and that a table lists it too."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from cloudir.errors import BadInputError
from cloudir.importing.dates import days_in
from cloudir.importing.part_names import PartNames
from cloudir.importing.postmortems import PLACEHOLDER, Postmortem, heading_of, postmortems_in
from cloudir.records import FIELDS
from cloudir.text.sentences import sentences_of

_log = logging.getLogger(__name__)
Found = Mapping[Path, list[Postmortem]]
_FEWEST_SHARING, _FEWEST_WORDS, _LONGEST_SUBHEADING = 3, 3, 6
_NEIGHBOURS = 10  # on each side of a file, in the order of their names


def neighbours_of(named: Found, names: PartNames) -> Iterator[Postmortem]:
    """A document that is imported alone is compared with its folder too, to give the same text."""
    files = {file for file, found in named.items() if any(each.file for each in found)}
    near: set[Path] = set()
    for folder, suffix in {(file.parent, file.suffix) for file in files if file.suffix}:
        beside = sorted(each for each in folder.glob(f"[!.]*{suffix}") if each.is_file())
        for place in (place for place, each in enumerate(beside) if each in files):
            near.update(beside[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS + 1])
    for file in near - files:
        with suppress(BadInputError):
            yield from postmortems_in(file, deepcopy(names), is_named=False)


def without_template(found: Found, neighbours: Iterable[Postmortem] = ()) -> Found:
    """A sentence that three reports share is their template's. Copies of a report count once."""
    holders = defaultdict(set)
    for report in (*(each for listed in found.values() for each in listed), *neighbours):
        if report.file:
            texts = [text for _, text in report.sections]
            told = "\n".join([report.parts.get("date", ""), *texts])
            identity = report.parts["title"].casefold(), next(days_in(told, True), None)
            for line in (line for text in texts for line in text.splitlines()):
                for sentence in sentences_of(line.removeprefix("- ")):
                    holders[sentence].add(identity)
    shared = {
        text for text, own in holders.items() if len(own) >= _FEWEST_SHARING and _is_prose(text)
    }
    if not shared:
        return found
    told = "Left out as a template's, since three reports or more share them: %d sentences (%.80s)"
    _log.info(told, len(shared), min(shared))
    return {
        file: [_without(each, shared) if each.file else each for each in listed]
        for file, listed in found.items()
    }


def _is_prose(sentence: str) -> bool:
    words = sum(word[0].isalpha() for word in sentence.split())
    return words >= _FEWEST_WORDS and not _is_subheading(sentence)


def _is_subheading(line: str) -> bool:
    return line.endswith(":") and len(line.split()) <= _LONGEST_SUBHEADING


def _without(report: Postmortem, shared: set[str]) -> Postmortem:
    """One that has no word of its own is a copy under another title, and stays whole."""

    def own(line: str) -> str:
        sentences = sentences_of(text := line.removeprefix("- "))
        if shared.isdisjoint(sentences):
            return line
        kept = " ".join(each for each in sentences if each not in shared)
        return kept and line.removesuffix(text) + kept

    sections = []
    for heading, text in report.sections:
        lines = list(filter(None, map(own, text.splitlines())))
        said = " ".join(line for line in lines if not _is_subheading(line))
        if lines == text.splitlines() or not PLACEHOLDER.fullmatch(said):
            sections.append((heading, "\n".join(lines)))
    texts = dict(reversed(sections))
    parts = {part: text for part, text in report.parts.items() if part not in FIELDS}
    for part in FIELDS:
        if part in report.parts and heading_of(part) in texts:
            parts[part] = texts[heading_of(part)].replace("\n", " ")
    return replace(report, parts=parts, sections=sections) if sections else report


def with_rows_joined(found: Found) -> Found:
    """A row with a document's title and day, as Notion exports, only adds what that lacks."""
    joined = {file: list(listed) for file, listed in found.items()}
    pages = defaultdict(list)
    for listed in joined.values():
        for number, page in enumerate(listed):
            if page.file:
                pages[page.parts["title"].casefold()].append((listed, number))
    for file, rows in found.items():
        for row in (each for each in rows if not (each.file or each.case)):
            titled = pages.get(row.parts.get("title", "").casefold(), ())
            same = [(listed, n) for listed, n in titled if _may_be_one(listed[n], row)]
            if len(same) == 1:
                [(listed, number)] = same
                listed[number] = _with_row(listed[number], row)
                joined[file].remove(row)
        if rows and not joined[file]:
            del joined[file]
    return joined


def _may_be_one(page: Postmortem, row: Postmortem) -> bool:
    days = [set(days_in(each.parts.get("date", ""), True)) for each in (page, row)]
    return not all(days) or bool(days[0] & days[1])


def _with_row(page: Postmortem, row: Postmortem) -> Postmortem:
    said = [heading for heading, _ in page.sections]
    more = [section for section in row.sections if section[0] not in said]
    return replace(page, parts=row.parts | page.parts, sections=[*page.sections, *more])
