"""The Data Docs as one page of the site.

Great Expectations' own pages load scripts from other hosts, and their row counts include private
sources. So each check's wording and outcome are taken from them, and nothing else.
"""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from lxml import html  # type: ignore[import-untyped]

from cloudir.publishing.site.folder import Files
from cloudir.publishing.site.pages import page


@dataclass(frozen=True)
class SuiteRun:
    suite: str
    ran_at: datetime
    is_met: dict[str, bool]


def result_pages(folder: Path) -> list[Path]:
    """The last run of each suite, at validations/SUITE/RUN/TIME/BATCH.html."""
    oldest_first = sorted(folder.glob("validations/*/*/*/*.html"))
    return list({path.parts[-4]: path for path in oldest_first}.values())


def files(pages: list[Path]) -> Files:
    yield page("data-docs/index.html", "datadocs.html", runs=[_read(path) for path in pages])


def _read(path: Path) -> SuiteRun:
    is_met = {}
    # A check's row opens with an icon.
    for row in html.fromstring(path.read_bytes()).xpath("//tr[td[1]//i]"):
        wording = row.xpath("normalize-space(td[2]//text()[normalize-space()])")
        is_met[wording] = row.xpath("contains(td[1]//i/@class, 'text-success')")
    return SuiteRun(path.parts[-4], datetime.fromisoformat(path.parent.name), is_met)
