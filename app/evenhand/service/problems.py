"""Errors as RFC 9457 problem details."""

from http import HTTPStatus
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from evenhand.service.database.base import Base


class Problem(Exception):
    """`detail` says what to do, and never repeats what the client sent."""

    def __init__(self, status: int, detail: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(detail)
        self.status = status
        self.detail = detail
        self.headers = headers


class ProblemDetails(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str = Field(description="What went wrong, and what to do about it.")

    @classmethod
    def of(cls, problem: Problem) -> ProblemDetails:
        title = HTTPStatus(problem.status).phrase
        return cls(title=title, status=problem.status, detail=problem.detail)


def missing(table: type[Base]) -> Problem:
    return Problem(404, f"There is no {table.__name__.lower()} with this id.")


def find[RowT: Base](session: Session, table: type[RowT], key: object, **options: Any) -> RowT:
    row = session.get(table, key, **options)
    if row is None:
        raise missing(table)
    return row
