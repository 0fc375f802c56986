"""The pages of the forecasts, which show what the chain of seals holds, and their check."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, Tag

from cloudir.errors import CloudirError
from cloudir.evaluation import seals
from cloudir.publishing.site import wording
from cloudir.publishing.site.boards import Boards
from cloudir.publishing.site.folder import Files
from cloudir.publishing.site.pages import Pages, abridged
from cloudir.records import ALL, FORECASTS
from cloudir.store.session import Session

_QUESTIONS_ON_A_PAGE = 10
# A question is listed by the first of these states that one of its answers has.
_LISTS = {"resolved": "resolved", "sealed": "open", "expired": "expired"}


def files(pages: Pages, session: Session) -> Files:
    contents = session.values("forecasts.files")
    paths = [_path(number + 1) for number in range(len(contents))]
    newest_file, newest_hash = f"{seals.FOLDER}/{seals.NEWEST}", seals.newest_hash(contents)
    yield from zip(paths, contents, strict=True)
    yield newest_file, newest_hash + "\n"
    chain = {"seal_files": paths, "newest_file": newest_file, "newest_hash": newest_hash}
    yield pages.render("forecasts/seals.html", "seals.html", **chain)

    boards = Boards(session, FORECASTS, pages.rank_by)
    metric, questions = boards.ranking, _questions(session, contents)
    lists = {name: [q for q in questions if q["list"] == name] for name in wording.FORECAST_LISTS}
    values = boards.values(ALL, metric)
    yield pages.render("forecasts.html", "forecasts.html", lists=lists, seal_files=paths, **values)
    for state, listed in lists.items():
        starts = range(0, len(listed), _QUESTIONS_ON_A_PAGE)
        for number, start in enumerate(starts, start=1):
            yield pages.render(
                f"forecasts/{state}-{number}.html",
                "forecast_list.html",
                metric=metric,
                state=state,
                questions=listed[start : start + _QUESTIONS_ON_A_PAGE],
                number=number,
                last=len(starts),
            )


def _path(number: int) -> str:
    return f"{seals.FOLDER}/{seals.file_name(number)}"


def _questions(session: Session, contents: Sequence[str]) -> list[dict[str, Any]]:
    """Newest first. The store says only what has become of them."""
    outcomes = {(row["model"], row["item_id"]): row for row in session.rows("forecasts.published")}
    reports: dict[tuple[str, str, str], dict[str, Any]] = {}
    answers = defaultdict(list)
    for file in seals.files_in(contents):
        reports |= {(r.source, r.post_id, r.report_hash): vars(r) for r in file.reports or ()}
        for seal in file.seals:
            read = reports.get((seal.source, seal.post_id, seal.report_hash), {})
            sealed = vars(seal) | read | {"text": seal.texts[0], "file": _path(file.number)}
            answers[seal.item_id].append(outcomes[seal.model, seal.item_id] | sealed)
    questions = []
    for given in reversed(answers.values()):
        states = {each["state"] for each in given}
        name = next((_LISTS[state] for state in _LISTS if state in states), "uncounted")
        in_order = sorted(given, key=lambda each: (each["is_baseline"], each["model"]))
        questions.append(given[0] | {"list": name, "answers": in_order})
    return sorted(questions, key=lambda q: q["resolved_at"] or q["sealed_at"], reverse=True)


def check_pages(site: Path, contents: Sequence[str]) -> int:
    """Count the pages of a copy of the site. Raises unless they show just what was sealed."""
    paths = [*site.glob("forecasts.html"), *sorted(site.glob("forecasts/*.html"))]
    sealed = {
        _words(s.model, wording.label(s.task).lower(), s.input, abridged(s.texts[0])): s
        for s in seals.seals_in(contents)
    }
    shown = set()
    for path in paths:
        for card in BeautifulSoup(path.read_bytes(), "html.parser").select("article.case"):
            task, known = _text(card, "h3").rpartition(": ")[2], _text(card, ".passage p + p")
            for answer in card.select(".answers > li"):
                model = _text(answer, "b")
                shown.add(key := _words(model, task, known, _text(answer, ".answer")))
                if key not in sealed:
                    raise CloudirError(
                        f"{path} shows an answer of {model!r}, or an input, that was not sealed. "
                        "The page was changed."
                    )
    # Before 0.4.0, a site left out the forecasts that had expired.
    is_whole = paths and any(file.reports is not None for file in seals.files_in(contents[-1:]))
    if is_whole and (lost := next((sealed[key] for key in sealed if key not in shown), None)):
        raise CloudirError(
            f"No page in {site} shows the sealed answer of {lost.model!r} on {lost.source} "
            f"{lost.incident_id} ({lost.task}). A page is missing or was changed."
        )
    return len(paths)


def _text(within: Tag, selector: str) -> str:
    found = within.select_one(selector)
    return found.get_text() if found else ""


def _words(*texts: str) -> tuple[str, ...]:
    """A copy may have other line ends."""
    return tuple(" ".join(text.split()) for text in texts)
