"""The pages, and under `/api` the requests that their scripts send."""

from typing import Annotated, Any, get_args

from fastapi import APIRouter, Body, Request, Response
from fastapi.responses import RedirectResponse
from fastapi.templating import Jinja2Templates
from jinja2 import Environment, PackageLoader

from cloudir.annotation.assignments import Assignments
from cloudir.annotation.cases import Activity, Case, Judgement
from cloudir.annotation.work import ASPECTS, Work
from cloudir.store.snapshot import reading
from cloudir.web import guard, wording
from cloudir.web.editor import editor_state, preview_of, revision_changes
from cloudir.web.guard import SignedIn, csrf_token

router = APIRouter()
templates = Jinja2Templates(
    env=Environment(
        loader=PackageLoader("cloudir.web"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
)
templates.env.globals["wording"] = wording


@router.get("/")
def index() -> Response:
    return RedirectResponse("/annotate")


@router.get("/sign-in")
def sign_in_page(request: Request) -> Response:
    return templates.TemplateResponse(request, "sign_in.html")


@router.get("/annotate")
def annotate(request: Request, annotator: SignedIn) -> Response:
    return _activity_page(request, annotator, "annotate")


@router.get("/adjudicate")
def adjudicate(request: Request, annotator: SignedIn) -> Response:
    return _activity_page(request, annotator, "adjudicate")


@router.get("/review")
def review(request: Request, annotator: SignedIn) -> Response:
    return _activity_page(request, annotator, "review")


@router.get("/agreement")
def agreement(request: Request, annotator: SignedIn) -> Response:
    with reading(request.app.state.settings.home) as session:
        rows = session.rows("annotation.agreement")
    cells = {(row["source"], row["field"], row["shown"]): row for row in rows}
    sources = list(dict.fromkeys(row["source"] for row in rows))
    return _page(request, annotator, "agreement.html", sources=sources, fields=ASPECTS, cells=cells)


@router.post("/api/sign-in")
def sign_in(request: Request, response: Response, token: Annotated[str, Body(embed=True)]) -> None:
    guard.sign_in(request, response, token)


@router.post("/api/sign-out")
def sign_out(request: Request, response: Response, annotator: SignedIn) -> None:
    guard.sign_out(request, response)


@router.post("/api/assignments/{key}/draft")
def save_draft(request: Request, key: str, work: Work, annotator: SignedIn) -> dict[str, Any]:
    saved = _assignments(request).save_draft(key, annotator, work)
    assert isinstance(saved.case, Case)
    assert isinstance(saved.work, Work)
    return {"preview": preview_of(saved.work, saved.case)}


@router.post("/api/assignments/{key}/label")
def label(request: Request, key: str, work: Work, annotator: SignedIn) -> dict[str, Any]:
    return {"warning": _assignments(request).submit(key, annotator, work)}


@router.post("/api/assignments/{key}/verdict")
def judge(request: Request, key: str, judgement: Judgement, annotator: SignedIn) -> dict[str, Any]:
    return {"warning": _assignments(request).submit(key, annotator, judgement)}


@router.post("/api/assignments/{key}/skip")
def skip(request: Request, key: str, annotator: SignedIn) -> None:
    _assignments(request).skip(key, annotator)


@router.post("/api/undo/{activity}")
def undo(request: Request, activity: Activity, annotator: SignedIn) -> None:
    _assignments(request).undo(activity, annotator)


def _activity_page(request: Request, annotator: str, activity: Activity) -> Response:
    assignment = _assignments(request).assign(activity, annotator)
    if not assignment:
        return _page(request, annotator, "idle.html", activity=activity)
    case, warning = assignment.case, _assignments(request).warning(assignment)
    context = {"activity": activity, "assignment": assignment, "warning": warning}
    if not isinstance(case, Case):
        return _page(request, annotator, "review.html", review=case, **context)
    editor = {"state": editor_state(assignment, case), "removed": revision_changes(case)[1]}
    return _page(request, annotator, "editor.html", case=case, **context, **editor)


def _page(request: Request, annotator: str, name: str, **context: object) -> Response:
    waiting = {each: _assignments(request).waiting(each, annotator) for each in get_args(Activity)}
    common = {"annotator": annotator, "csrf_token": csrf_token(request), "waiting": waiting}
    return templates.TemplateResponse(request, name, common | context)


def _assignments(request: Request) -> Assignments:
    assignments: Assignments = request.app.state.assignments
    return assignments
