"""Lists as `{items, next_cursor}`. A cursor holds the last item's sort key, so it never drifts."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Query
from pydantic import BaseModel, TypeAdapter
from pydantic_core import to_json
from sqlalchemy import ColumnElement, Select, literal, tuple_
from sqlalchemy.orm import QueryableAttribute, Session

from evenhand.service.problems import Problem

SortKey = QueryableAttribute[Any] | ColumnElement[Any]


class Page[ItemT](BaseModel):
    items: list[ItemT]
    next_cursor: str | None


@dataclass
class Paging:
    cursor: Annotated[
        str | None, Query(max_length=500, description="The previous page's `next_cursor`.")
    ] = None
    limit: Annotated[int, Query(ge=1, le=1000)] = 50

    def fetch[RowT](
        self, session: Session, query: Select[RowT], *keys: SortKey
    ) -> tuple[Sequence[RowT], str | None]:
        """One page of rows in ascending order of `keys`, which must be unique together."""
        if self.cursor:
            query = query.where(tuple_(*keys) > tuple_(*self._position(self.cursor, keys)))
        rows = session.execute(query.add_columns(*keys).order_by(*keys).limit(self.limit + 1)).all()
        cursor = None
        if len(rows) > self.limit:
            cursor = base64.urlsafe_b64encode(to_json(rows[self.limit - 1][1:])).decode()
        return [row[0] for row in rows[: self.limit]], cursor

    def page[RowT, ItemT](
        self, session: Session, query: Select[RowT], show: Callable[[RowT], ItemT], *keys: SortKey
    ) -> Page[ItemT]:
        rows, cursor = self.fetch(session, query, *keys)
        return Page(items=[show(row) for row in rows], next_cursor=cursor)

    @staticmethod
    def _position(cursor: str, keys: Sequence[SortKey]) -> list[ColumnElement[Any]]:
        shape: Any = tuple.__class_getitem__(tuple(key.type.python_type for key in keys))
        try:
            values = TypeAdapter(shape).validate_json(base64.urlsafe_b64decode(cursor))
        except ValueError:
            raise Problem(422, "`cursor` must be a `next_cursor` from this list.") from None
        return [literal(value, key.type) for value, key in zip(values, keys, strict=True)]


PagingParameters = Annotated[Paging, Depends()]
