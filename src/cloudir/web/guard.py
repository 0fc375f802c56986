"""Sign-in, the checks of each request's host, origin and size, and the security headers."""

import hashlib
import secrets
from collections.abc import Awaitable, Callable
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import APIRouter, Body, Depends, HTTPException, Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse

from cloudir.settings.labelling import AnnotationSettings

router = APIRouter()

_LOOPBACK = {"localhost", "127.0.0.1", "::1"}
_LARGEST_BODY = 1_000_000
_SIGNED_IN_SECONDS = 180 * 24 * 3600

_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self' data:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'; style-src 'self'"
)


async def check_request(
    request: Request, respond: Callable[[Request], Awaitable[Response]]
) -> Response:
    response = _refusal(request) or await respond(request)
    response.headers["Content-Security-Policy"] = _POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers["Cache-Control"] = "no-cache" if "etag" in response.headers else "no-store"
    return response


def _refusal(request: Request) -> Response | None:
    settings = _settings(request)
    host = request.headers.get("host", "")
    # DNS rebinding: a site that points its name at this machine would share our origin.
    if _host_name(host) not in _LOOPBACK | {urlsplit(settings.address).hostname or ""}:
        advice = "To be reached under it, set url in [annotation] of cloudir.toml."
        return PlainTextResponse(f"This app does not answer to the name {host}. {advice}", 400)
    if request.method in ("GET", "HEAD"):
        return None
    origin = request.headers.get("origin")
    if origin and origin.partition("://")[2] not in (host, urlsplit(settings.address).netloc):
        return JSONResponse({"message": "Another site sent this request, so it is refused."}, 403)
    length = request.headers.get("content-length", "")
    if not length.isdecimal() or int(length) > _LARGEST_BODY:
        message = f"A request must state its length, and be at most {_LARGEST_BODY:,} bytes."
        return JSONResponse({"message": message}, 413)
    return None


@router.post("/api/sign-in")
def sign_in(request: Request, response: Response, token: Annotated[str, Body(embed=True)]) -> None:
    if not (cookie := request.app.state.sign_ins.start(token)):
        raise HTTPException(401, "This link is incomplete, or was revoked. Ask for a new one.")
    response.set_cookie(
        _cookie_name(request),
        cookie,
        max_age=_SIGNED_IN_SECONDS,
        httponly=True,
        samesite="lax",
        secure=_settings(request).address.startswith("https:"),
    )


def csrf_token(request: Request) -> str:
    return hashlib.sha256(f"csrf/{_cookie(request)}".encode()).hexdigest()


def _annotator(request: Request) -> str:
    name: str | None = request.app.state.sign_ins.name_of(_cookie(request))
    if not name:
        raise HTTPException(401, "You are not signed in. Open your personal sign-in link.")
    sent = request.headers.get("x-csrf-token", "").encode()
    if request.method != "GET" and not secrets.compare_digest(sent, csrf_token(request).encode()):
        raise HTTPException(403, "This page is from another sign-in. Reload it; nothing is lost.")
    return name


SignedIn = Annotated[str, Depends(_annotator)]


@router.post("/api/sign-out")
def sign_out(request: Request, response: Response, annotator: SignedIn) -> None:
    request.app.state.sign_ins.end(_cookie(request))
    response.delete_cookie(_cookie_name(request))


def _settings(request: Request) -> AnnotationSettings:
    settings: AnnotationSettings = request.app.state.settings.annotation
    return settings


def _host_name(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None


def _cookie_name(request: Request) -> str:
    """Cookies ignore ports, and one machine may serve several homes."""
    return f"cloudir-{_settings(request).port}"


def _cookie(request: Request) -> str:
    return request.cookies.get(_cookie_name(request), "")
