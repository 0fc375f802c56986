"""The dataset card: an export's README.md, whose header tells Hugging Face what to load."""

from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from cloudir import core
from cloudir.analysis.table_formats import as_markdown
from cloudir.publishing.release import PublicItem, Release

_CONTENTS = {
    "paper": "Labelled incidents in the JSON format of CloudIR-Bench, a file for each source.",
    "prompts": "The questions that CloudIR Live puts to a model, without their references. "
    "`cloudir import answers` scores any system's answers to them.",
    "answers": "Models' answers to the items, best first, in a file for each model and mode. "
    "`cloudir import answers` scores them in any home that has the same items.",
    "chat": "The pool's items as chats, for fine-tuning. No test item is among them, nor any "
    "item that may describe a test item's outage.",
}
_ITEMS = (
    "Questions on real cloud incidents, each with the vendor's answer: "
    "what was the root cause, and what mitigated it?"
)
# Stated, since a column's type cannot be told from a split where it is empty or all digits.
_FEATURES = dict.fromkeys(PublicItem.model_fields, "string") | {
    "provisional": "bool",
    "started_at": "timestamp[us, tz=UTC]",
}


def write_card(
    folder: Path,
    form: str,
    files: Mapping[str, str],
    items: Sequence[PublicItem],
    release: Release | None,
    is_whole: bool,
) -> None:
    """`files` gives each split's path within the folder."""
    templates = Environment(
        loader=PackageLoader("cloudir.publishing"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["cell"] = as_markdown
    is_built_in = release and release.content_hash == core.manifest()["content_hash"]
    today = datetime.now(UTC).date()
    text = templates.get_template("card.md.jinja").render(
        contents=_CONTENTS.get(form, _ITEMS),
        features=None if form in _CONTENTS else _FEATURES,
        form=form,
        files=files,
        items=items,
        release=release,
        is_whole=is_whole,
        credits=core.manifest()["sources"] if is_built_in else None,
        today=today,
        citation=citation(release.created_at, release.name, release.content_hash)
        if release
        else citation(today),
    )
    (folder / "README.md").write_text(text, encoding="utf-8")


def citation(day: date, release: str = "", content_hash: str = "") -> str:
    """The BibTeX entry of a release or, with none, of the data as it stood on a day."""
    name = release.replace("_", r"\_")
    note = f"Release {name}, sha256:{content_hash}" if release else f"Data of {day}"
    return (
        f"@misc{{cloudir-live-{release or day},\n"
        "  author = {{The CloudIR Live contributors}},\n"
        "  title  = {{CloudIR Live}},\n"
        f"  year   = {day.year},\n"
        f"  note   = {{{note}}}\n"
        "}"
    )
