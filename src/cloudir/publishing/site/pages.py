"""The site's templates, scripts and styles. Whatever fills a template is escaped."""

from datetime import datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from cloudir.publishing.site.folder import Files
from cloudir.records import content_hash, text_hash

_HERE = Path(__file__).parent
_LABELS = {
    "root_cause": "Root cause",
    "mitigation": "Mitigation",
    "zero-shot": "Zero-shot",
    "icl": "With examples",
    "bleu4": "BLEU-4",
    "rouge_l": "ROUGE-L",
    "meteor": "METEOR",
    "bertscore": "BERTScore",
    "match": "Match",
    "judge": "Judge",
}


def page(path: str, template: str, /, **values: object) -> tuple[str, str]:
    """Links are relative, so that the site works from a folder and under any address."""
    root = "../" * path.count("/")
    return path, _templates().get_template(template).render(root=root, **values)


def label(name: str) -> str:
    return _LABELS.get(name, name.replace("_", " "))


def incident_path(source: str, incident_id: str) -> str:
    """By a hash, since a vendor's id may hold anything."""
    return f"incidents/{text_hash(f'{source}/{incident_id}')}.html"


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
    )
    templates.filters.update(label=label, number=_number, day=_day, minute=_minute)
    templates.globals["incident_path"] = incident_path
    return templates


def _number(value: float | None, spec: str = ",") -> str:
    return "–" if value is None else format(value, spec)


def _day(time: datetime | None) -> str:
    return f"{time:%Y-%m-%d}" if time else "–"


def _minute(time: datetime | None) -> str:
    return f"{time:%Y-%m-%d %H:%M}" if time else "–"
