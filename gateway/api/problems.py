"""Every error as `application/problem+json`, with a stable `code`."""

import errno
import logging
import traceback
from http import HTTPStatus
from typing import Any

from litestar import Request, Response
from litestar.exceptions import HTTPException, ValidationException

from factdesk.contracts import errors
from factdesk.contracts.values import Value

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
_STATUS = {
    errors.BadInput: 400,
    errors.Unauthenticated: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.WrongState: 409,
    errors.TooMany: 429,
    errors.TryLater: 503,
    errors.SetupNeeded: 503,
}
_CODES = {400: "bad_input", 404: "not_found", 405: "method_not_allowed", 413: "too_large"}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "5"}}


class Problem(Value, frozen=True):
    type: str
    title: str
    status: int
    code: str
    detail: str


def as_problem(request: Request[Any, Any, Any], error: Exception) -> Response[Problem]:
    status, code, detail = _explain(error)
    if status >= 500 and not isinstance(error, errors.FactdeskError):
        log.error("%s failed", request.url.path, exc_info=error)
    headers = _HEADERS.get(status, {}) | (getattr(error, "headers", None) or {})
    if isinstance(error, errors.TooMany):
        headers["Retry-After"] = str(error.wait_seconds)
    problem = Problem("about:blank", HTTPStatus(status).phrase, status, code, detail)
    return Response(problem, status_code=status, media_type=MEDIA_TYPE, headers=headers)


def _explain(error: Exception) -> tuple[int, str, str]:
    match error:
        case errors.FactdeskError():
            status = next((s for kind, s in _STATUS.items() if isinstance(error, kind)), 500)
            return status, error.code, str(error)
        case ValidationException(extra=list(faults)):
            named = (f"{fault.get('key') or 'body'}: {fault.get('message')}" for fault in faults)
            return 400, "bad_input", "; ".join(named)
        case HTTPException(status_code=status) if status < 500:
            return status, _CODES.get(status, "bad_request"), error.detail
        case UnicodeError() | LookupError() if _is_from_the_form_parser(error):
            return 400, "bad_input", "a part of the form has no file name, and is not text"
        case OSError(errno=errno.ENOSPC | errno.EDQUOT):  # such as for an upload's scratch file
            return 503, "disk_full", "the server's disk is full; free some space and try again"
        case ExceptionGroup(exceptions=[first, *_]):  # from work that was done in parallel
            return _explain(first)
    return 500, "internal_error", "an unexpected error; the server's log has the details"


def _is_from_the_form_parser(error: Exception) -> bool:
    """Litestar decodes a part without a file name as text, and lets the failure through."""
    frames = traceback.walk_tb(error.__traceback__)
    return any(frame.f_code.co_name == "parse_multipart_form" for frame, _ in frames)
