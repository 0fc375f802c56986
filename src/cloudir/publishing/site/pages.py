"""The site's templates, scripts and styles. Whatever fills a template is escaped."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from cloudir.publishing.site import charts, wording
from cloudir.publishing.site.folder import Files
from cloudir.records import content_hash, text_hash
from cloudir.scoring.metrics import DECLARED

_HERE = Path(__file__).parent


@dataclass(frozen=True)
class Pages:
    """What every page says: each source's vendor, whether the reports are invented, what ranks."""

    vendors: dict[str, str]
    is_invented: bool
    rank_by: str

    def render(self, path: str, template: str, /, **values: object) -> tuple[str, str]:
        """Links are relative, so that the site works from a folder and under any address."""
        shared = {"root": "../" * path.count("/"), "site": self}
        return path, _templates().get_template(template).render(**shared, **values)

    def name_of(self, source: str) -> str:
        vendor = self.vendors.get(source, source)
        is_shared = list(self.vendors.values()).count(vendor) > 1
        return wording.SCOPES.get(source) or (f"{vendor} ({source})" if is_shared else vendor)

    def by_name(self, sources: Iterable[str]) -> list[str]:
        return sorted(sources, key=lambda s: (s not in wording.SCOPES, self.name_of(s).casefold()))


def incident_path(source: str, incident_id: str) -> str:
    """By a hash, since a vendor's id may hold anything."""
    return f"incidents/{text_hash(f'{source}/{incident_id}')}.html"


def folder_name(name: str) -> str:
    """The name itself, if every file system keeps it apart from the others."""
    return name if re.fullmatch(r"[a-z0-9_-]+", name) else text_hash(name)


def abridged(answer: str) -> str:
    return str(_templates().call_filter("truncate", answer, [2000], {"end": "…"}))


def static_files() -> Files:
    yield ".nojekyll", ""  # or GitHub Pages would run the site through Jekyll
    for path in (_HERE / "static").iterdir():
        yield f"static/{path.name}", path.read_bytes()


@cache
def code_hash() -> str:
    """Changes with the code that writes the pages, so that an upgrade writes them all again."""
    paths = sorted([*_HERE.glob("*.py"), *_HERE.glob("templates/*")])
    return content_hash(version("cloudir-live"), [path.read_bytes() for path in paths])


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        extensions=["jinja2.ext.do"],
    )
    templates.filters.update(
        label=wording.label,
        tier=wording.TIERS.get,
        number=_number,
        score=partial(_number, spec=".1f"),
        dollars=_dollars,
        roughly=lambda count: int(float(f"{count:.2g}")),
        counted=_counted,
        abridged=abridged,
        day=_day,
        minute=_minute,
    )
    templates.globals.update(
        incident_path=incident_path,
        wording=wording,
        charts=charts,
        declared=DECLARED,
        inline=_inline,
    )
    return templates


def _inline(path: str) -> str:
    """One of our own styles or scripts, for a page that must stand alone."""
    return (_HERE / path).read_text(encoding="utf-8")


def _number(value: float | None, spec: str = ",") -> str:
    return "–" if value is None else format(value, spec).replace("-", "−")


def _dollars(amount: float) -> str:
    """Nothing is charged to a model that has no prices, which does not make it free."""
    if not amount:
        return "–"
    return f"${amount:,.2f}" if amount >= 0.01 else "under $0.01"


def _counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def _day(time: date | None) -> str:
    return f"{time.day} {time:%B %Y}" if time else "–"


def _minute(time: datetime | None) -> str:
    return f"{_day(time)}, {time:%H:%M} UTC" if time else "–"
