"""Failures in words: a page for a browser's visit, and a message for a script's request."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from cloudir.annotation.in_progress import StaleError
from cloudir.errors import BadInputError, CloudirError
from cloudir.web.pages import templates

_HEADINGS = {401: "Sign in with your link", 404: "Not found"}


def explain_failures(app: FastAPI) -> None:
    for kind in (HTTPException, RequestValidationError, CloudirError, OSError):
        app.add_exception_handler(kind, _explain)


def _explain(request: Request, error: Exception) -> Response:
    status, message = _in_words(request, error)
    if request.method != "GET":
        return JSONResponse({"message": message}, status)
    heading = _HEADINGS.get(status, "Something went wrong")
    context = {"heading": heading, "message": message, "status": status}
    return templates.TemplateResponse(request, "failure.html", context, status)


def _in_words(request: Request, error: Exception) -> tuple[int, str]:
    match error:
        case HTTPException(status_code=404):
            if (request.app.state.settings.home / "site").exists():
                return 404, "There is no such page."
            return 404, "There is no such page. The results appear after the first refresh."
        case HTTPException():
            return error.status_code, error.detail
        case RequestValidationError():
            mistake = error.errors()[0]
            place = ".".join(map(str, mistake["loc"][1:])) or "The request"
            return 422, f"{place}: {mistake['msg']}. Correct it; nothing was saved."
        case BadInputError():
            return 422, str(error)
        case StaleError():
            return 409, str(error)
        case _:
            return 503, f"The server could not do this: {error}. Try again; your work is kept."
