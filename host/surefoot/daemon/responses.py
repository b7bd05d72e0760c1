"""What the API's answers have in common."""

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from surefoot.daemon.pictures import Encoded
from surefoot.daemon.refusals import NotFoundError, NotNowError
from surefoot.errors import DeviceError, SurefootError, in_words
from surefoot.tasks.loading import describe_problems

FAULTS = (SurefootError, OSError, RequestValidationError, HTTPException)
STATUSES = {NotFoundError: 404, NotNowError: 409, DeviceError: 503, OSError: 500}


def picture_response(picture: Encoded) -> Response:
    extent = {"X-Extent": " ".join(f"{side:g}" for side in picture.extent)}
    return Response(picture.content, media_type=picture.media_type, headers=extent)


async def fault_response(request: Request, fault: Exception) -> Response:
    if isinstance(fault, HTTPException):
        return JSONResponse({"error": fault.detail}, fault.status_code)
    if isinstance(fault, RequestValidationError):
        problems = [problem | {"loc": problem["loc"][1:]} for problem in fault.errors()]
        return JSONResponse({"error": describe_problems(problems)}, 400)
    status = next((code for kind, code in STATUSES.items() if isinstance(fault, kind)), 400)
    return JSONResponse({"error": in_words(fault)}, status)
