"""The pages."""

from typing import get_args

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from fastapi.templating import Jinja2Templates
from jinja2 import Environment, PackageLoader

from cloudir.annotation.cases import Case, Job
from cloudir.annotation.work import ASPECTS
from cloudir.store.snapshot import reading
from cloudir.web import wording
from cloudir.web.editor import editor_state, revision_changes
from cloudir.web.guard import Room, SignedIn, csrf_token

router = APIRouter()
templates = Jinja2Templates(
    env=Environment(
        loader=PackageLoader("cloudir.web"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
)
templates.env.globals["wording"] = wording


@router.get("/")
def front() -> Response:
    return RedirectResponse("/annotate")


@router.get("/sign-in")
def sign_in(request: Request) -> Response:
    return templates.TemplateResponse(request, "sign_in.html")


@router.get("/annotate")
def annotate(request: Request, annotator: SignedIn, room: Room) -> Response:
    return _job_page(request, annotator, room, "annotate")


@router.get("/adjudicate")
def adjudicate(request: Request, annotator: SignedIn, room: Room) -> Response:
    return _job_page(request, annotator, room, "adjudicate")


@router.get("/review")
def review(request: Request, annotator: SignedIn, room: Room) -> Response:
    return _job_page(request, annotator, room, "review")


@router.get("/agreement")
def agreement(request: Request, annotator: SignedIn, room: Room) -> Response:
    with reading(request.app.state.settings.home) as session:
        rows = session.rows("annotation.agreement")
    cells = {(row["source"], row["field"], row["shown"]): row for row in rows}
    sources = list(dict.fromkeys(row["source"] for row in rows))
    return _page(
        request, annotator, room, "agreement.html", sources=sources, fields=ASPECTS, cells=cells
    )


def _job_page(request: Request, annotator: str, room: Room, job: Job) -> Response:
    assignment = room.assign(job, annotator)
    if not assignment:
        return _page(request, annotator, room, "idle.html", job=job)
    case = assignment.case
    context = {"job": job, "assignment": assignment, "warning": room.warning(assignment)}
    if not isinstance(case, Case):
        return _page(request, annotator, room, "review.html", question=case, **context)
    editor = {"state": editor_state(assignment, case), "removed": revision_changes(case)[1]}
    return _page(request, annotator, room, "editor.html", case=case, **context, **editor)


def _page(request: Request, annotator: str, room: Room, name: str, **context: object) -> Response:
    frame = {
        "annotator": annotator,
        "csrf_token": csrf_token(request),
        "waiting": {job: room.waiting(job, annotator) for job in get_args(Job)},
    }
    return templates.TemplateResponse(request, name, frame | context)
