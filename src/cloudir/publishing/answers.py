"""Models' answers to the public items, as the files that `cloudir import answers` reads."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from cloudir.errors import BadInputError
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.store.session import Session


def answer_files(
    session: Session, chosen: ItemFilter
) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """A file's name and rows for each model and mode. Every home has the baselines of its own."""
    chosen.choose(session)
    rows, release = session.rows("releases.answers", mode=chosen.mode), chosen.release
    if not rows:
        command = f"cloudir evaluate --release {release}" if release else "cloudir evaluate"
        raise BadInputError(
            f"No model but the baselines has answered a public item. Run {command} with a model."
        )
    for (model, mode), own in groupby(rows, itemgetter("model", "mode")):
        yield f"{model}.{mode}.jsonl", list(own)
