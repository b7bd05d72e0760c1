"""What the API's requests, answers and refusals have in common."""

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import ConfigDict
from starlette.exceptions import HTTPException

from surefoot.daemon.pictures import Encoded
from surefoot.errors import DeviceError, SurefootError, in_words
from surefoot.settings.loading import describe_problems
from surefoot.settings.section import Section


class NotNowError(SurefootError):
    """The lab is not in a state to do that."""


class NotFoundError(SurefootError):
    """There is no such thing in the daemon's folder."""


FAULTS = (SurefootError, OSError, RequestValidationError, HTTPException)
STATUSES = {NotFoundError: 404, NotNowError: 409, DeviceError: 503, OSError: 500}


class RequestBody(Section):
    model_config = ConfigDict(defer_build=False)  # FastAPI warns of models that are built late


def picture_response(picture: Encoded) -> Response:
    extent = {"X-Extent": " ".join(f"{side:.12g}" for side in picture.extent)}
    return Response(picture.content, media_type=picture.media_type, headers=extent)


async def fault_response(request: Request, fault: Exception) -> Response:
    if isinstance(fault, HTTPException):
        return JSONResponse({"error": fault.detail}, fault.status_code)
    if isinstance(fault, RequestValidationError):
        problems = [problem | {"loc": _named(problem["loc"])} for problem in fault.errors()]
        return JSONResponse({"error": describe_problems(problems)}, 400)
    status = next((code for kind, code in STATUSES.items() if isinstance(fault, kind)), 400)
    return JSONResponse({"error": in_words(fault)}, status)


def _named(place: tuple[int | str, ...]) -> tuple[int | str, ...]:
    """Return the key at fault, without "body" or "path" unless only an index follows."""
    return place[1:] if place[1:] and isinstance(place[1], str) else place
