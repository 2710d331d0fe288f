"""Turns every kind of failure into a problem response."""

import logging

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from procrastinate.exceptions import ConnectorException
from psycopg import OperationalError
from sqlalchemy import exc
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from evenhand.service.logs import request_id
from evenhand.service.problems import Problem, ProblemDetails

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
MAX_FAULTS_LISTED = 10
# As SQLAlchemy, psycopg and the queue each say that Postgres did not answer.
UNAVAILABLE = (exc.OperationalError, exc.TimeoutError, OperationalError, ConnectorException)


def respond(problem: Problem) -> Response:
    body = ProblemDetails.of(problem).model_dump_json()
    return Response(body, problem.status, problem.headers, MEDIA_TYPE)


def as_problem(error: Exception) -> Problem:
    match error:
        case Problem():
            return error
        case HTTPException():
            return Problem(error.status_code, error.detail, dict(error.headers or {}))
        case RequestValidationError():
            # FastAPI's own answer repeats the input, which may be personal data.
            faults = [
                f"{'.'.join(map(str, fault['loc'])) or 'body'}: {fault['msg']}"
                for fault in error.errors()[:MAX_FAULTS_LISTED]
            ]
            return Problem(422, "; ".join(faults).encode(errors="replace").decode())
        case ClientDisconnect():
            return Problem(400, "The request was cut off.")
        case exc.DataError():
            return Problem(422, "A value is outside the range that can be stored.")
        case _ if isinstance(error, UNAVAILABLE):
            log.error("The database is unavailable", exc_info=error)
            return Problem(503, "The database is busy or down. Try again.", {"Retry-After": "2"})
        case _:
            log.error("Unexpected error", exc_info=error)
            return Problem(500, f"Something went wrong. The log has request {request_id.get()}.")


def handle_errors(app: FastAPI) -> None:
    async def handler(_: Request, error: Exception) -> Response:
        return respond(as_problem(error))

    for kind in (
        Problem,
        HTTPException,
        RequestValidationError,
        ClientDisconnect,
        exc.DataError,
        *UNAVAILABLE,
    ):
        app.add_exception_handler(kind, handler)
