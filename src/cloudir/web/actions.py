"""What the pages' scripts ask for."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Request, Response

from cloudir.annotation.cases import Case, Job, Judgement
from cloudir.annotation.work import Work
from cloudir.web import guard
from cloudir.web.editor import preview_of
from cloudir.web.guard import Room, SignedIn

router = APIRouter(prefix="/api")


@router.post("/sign-in")
def sign_in(request: Request, response: Response, token: Annotated[str, Body(embed=True)]) -> None:
    guard.sign_in(request, response, token)


@router.post("/sign-out")
def sign_out(request: Request, response: Response, annotator: SignedIn) -> None:
    guard.sign_out(request, response)


@router.post("/assignments/{assignment_id}/draft")
def save_draft(assignment_id: str, work: Work, annotator: SignedIn, room: Room) -> dict[str, Any]:
    saved = room.save_draft(assignment_id, annotator, work)
    assert isinstance(saved.case, Case)
    assert isinstance(saved.work, Work)
    return {"preview": preview_of(saved.work, saved.case)}


@router.post("/assignments/{assignment_id}/label")
def label(assignment_id: str, work: Work, annotator: SignedIn, room: Room) -> dict[str, str | None]:
    return {"warning": room.submit(assignment_id, annotator, work)}


@router.post("/assignments/{assignment_id}/verdict")
def judge(
    assignment_id: str, judgement: Judgement, annotator: SignedIn, room: Room
) -> dict[str, str | None]:
    return {"warning": room.submit(assignment_id, annotator, judgement)}


@router.post("/assignments/{assignment_id}/skip")
def skip(assignment_id: str, annotator: SignedIn, room: Room) -> None:
    room.skip(assignment_id, annotator)


@router.post("/undo/{job}")
def take_back(job: Job, annotator: SignedIn, room: Room) -> None:
    room.take_back(job, annotator)
