"""The pages, and under `/api` the requests that their scripts send."""

from typing import Annotated, Any, cast, get_args
from urllib.parse import urlencode

from fastapi import APIRouter, Body, Query, Request, Response
from fastapi.responses import RedirectResponse
from fastapi.templating import Jinja2Templates
from jinja2 import Environment, PackageLoader
from starlette.background import BackgroundTask

from cloudir.annotation.assignments import Assignments
from cloudir.annotation.cases import Activity, Judgement, ReportToLabel
from cloudir.annotation.history import Submission
from cloudir.annotation.in_progress import Assignment
from cloudir.annotation.work import ASPECTS, LONGEST_TEXT, Work
from cloudir.labelling import marked
from cloudir.records import TOPICS, VERDICT_NAMES
from cloudir.store.snapshot import reading
from cloudir.web import wording
from cloudir.web.editor import editor_state, preview_of, revision_changes
from cloudir.web.guard import SignedIn, csrf_token

router = APIRouter()
templates = Jinja2Templates(
    env=Environment(
        loader=PackageLoader("cloudir.web"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
)
templates.env.globals.update(
    wording=wording, verdict_names=VERDICT_NAMES, topics=TOPICS, longest=LONGEST_TEXT
)

# The drafts that a tab knows of, and so may replace. A review has no draft.
Stamps = Annotated[tuple[str, ...], Query(alias="stamp", max_length=2)]
Subject = Annotated[str, Body(embed=True)]
_SUBMISSIONS_ON_A_PAGE = 50


@router.get("/")
def index() -> Response:
    return RedirectResponse("/annotate")


@router.get("/sign-in")
def sign_in_page(request: Request) -> Response:
    return templates.TemplateResponse(request, "sign_in.html")


def activity_page(request: Request, annotator: SignedIn, correct: str = "") -> Response:
    activity = cast(Activity, request.scope["route"].name)
    assignment = _assignments(request).assign(activity, annotator, correct)
    if not assignment:
        return _page(request, annotator, "idle.html", activity=activity)
    case, warning = assignment.case, _assignments(request).warning(assignment)
    context = {"activity": activity, "assignment": assignment, "warning": warning}
    if not isinstance(case, ReportToLabel):
        return _page(request, annotator, "review.html", review=case, **context)
    editor = {"state": editor_state(assignment, case), "removed": revision_changes(case)[1]}
    page = _page(request, annotator, "editor.html", case=case, **context, **editor)
    page.background = BackgroundTask(marked.prepare)  # while the annotator reads
    return page


for _activity in get_args(Activity):
    router.add_api_route(f"/{_activity}", activity_page, name=_activity)


@router.get("/history")
def history(
    request: Request, annotator: SignedIn, q: str = "", page: Annotated[int, Query(ge=1)] = 1
) -> Response:
    outdated = _assignments(request).outdated(annotator)
    submissions = _assignments(request).submissions(annotator)
    found = [each for each in submissions if _has_words(each, q, each.subject in outdated)]
    end = page * _SUBMISSIONS_ON_A_PAGE
    shown = found[end - _SUBMISSIONS_ON_A_PAGE : end]
    listing = {"submissions": shown, "total": len(found), "has_more": end < len(found)}
    return _page(request, annotator, "history.html", query=q, page=page, **listing)


@router.get("/agreement")
def agreement(request: Request, annotator: SignedIn) -> Response:
    readable = _assignments(request).sources(annotator)
    with reading(request.app.state.settings.home) as session:
        rows = session.rows("annotation.agreement", sources=list(readable))
    cells = {(row["source"], row["field"], row["shown"]): row for row in rows}
    sources = list(dict.fromkeys(row["source"] for row in rows))
    return _page(request, annotator, "agreement.html", sources=sources, fields=ASPECTS, cells=cells)


@router.post("/api/assignments/{key}/draft")
def save_draft(
    request: Request, key: str, work: Work, annotator: SignedIn, stamps: Stamps
) -> dict[str, Any]:
    saved = _assignments(request).save_draft(key, annotator, work, stamps)
    assert isinstance(saved.case, ReportToLabel)
    assert isinstance(saved.work, Work)
    return {"preview": preview_of(saved.work, saved.case), "stamp": saved.stamp}


@router.post("/api/assignments/{key}/label")
def label(
    request: Request, key: str, work: Work, annotator: SignedIn, stamps: Stamps
) -> dict[str, Any]:
    return {"warning": _assignments(request).submit(key, annotator, work, stamps)}


@router.post("/api/assignments/{key}/verdict")
def judge(request: Request, key: str, judgement: Judgement, annotator: SignedIn) -> dict[str, Any]:
    return {"warning": _assignments(request).submit(key, annotator, judgement)}


@router.post("/api/assignments/{key}/skip")
def skip(request: Request, key: str, annotator: SignedIn, stamps: Stamps = ()) -> None:
    _assignments(request).skip(key, annotator, stamps)


@router.post("/api/undo/{activity}")
def undo(request: Request, activity: Activity, annotator: SignedIn) -> dict[str, str]:
    return _place_of(_assignments(request).undo(activity, annotator))


@router.post("/api/reopen/{activity}")
def reopen(
    request: Request, activity: Activity, subject: Subject, annotator: SignedIn
) -> dict[str, str]:
    return _place_of(_assignments(request).reopen(activity, annotator, subject))


@router.post("/api/restore/{activity}")
def restore(
    request: Request, activity: Activity, subject: Subject, annotator: SignedIn
) -> dict[str, str]:
    return _place_of(_assignments(request).restore(activity, annotator, subject))


def _place_of(assignment: Assignment) -> dict[str, str]:
    query = f"?{urlencode({'correct': assignment.case.subject})}" * assignment.is_correction
    return {"page": f"/{assignment.activity}{query}"}


def _has_words(submission: Submission, query: str, is_outdated: bool) -> bool:
    verdict = submission.verdict and VERDICT_NAMES[submission.verdict]
    told = (
        submission.title,
        submission.excerpt,
        submission.remark,
        verdict,
        "outdated" * is_outdated,
    )
    shown = [wording.ACTIVITIES[submission.activity], f"{submission.submitted_at:%Y-%m-%d}", *told]
    text = " ".join(filter(None, shown)).casefold()
    return all(word in text for word in query.casefold().split())


def _page(request: Request, annotator: str, name: str, **context: object) -> Response:
    waiting = {each: _assignments(request).waiting(each, annotator) for each in get_args(Activity)}
    common = {"annotator": annotator, "csrf_token": csrf_token(request), "waiting": waiting}
    outdated = {"outdated": _assignments(request).outdated(annotator)}
    return templates.TemplateResponse(request, name, common | outdated | context)


def _assignments(request: Request) -> Assignments:
    assignments: Assignments = request.app.state.assignments
    return assignments
