"""A spreadsheet's dates, in whatever way they are written, without guessing at 01/02/2026."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta

from dateutil import parser

from evenhand.service.database.base import now
from evenhand.service.imports.schemas import Order
from evenhand.service.screenings.decisions import CLOCK_DRIFT

# The marks may differ, as in Scandinavia's 2/3-2026.
_TWO_NUMBERS = re.compile(
    r"(?<![\d:./-])(\d{1,2})(?:\s*([./-])\s*|\s+)(\d{1,2})[\s,./'-]+(?:\d{4}|\d{2})(?![\d:])"
)
# What a text leaves out is taken from a default, so two defaults show what it left out.
_DEFAULTS = (datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 1))  # noqa: DTZ001
_MAX_LENGTH = 60
_EAST = timedelta(hours=14)


class UnclearDate(ValueError):
    """The message follows the cell's text."""


def order_of(texts: Iterable[str]) -> Order | None:
    """The order that the file's own dates prove, if they all agree."""
    orders: set[Order] = set()
    for found in filter(None, (_TWO_NUMBERS.search(text[:_MAX_LENGTH]) for text in texts)):
        if int(found[3]) > 12:
            orders.add("month_first")
        elif int(found[1]) > 12 or found[2] == ".":
            orders.add("day_first")
    return orders.pop() if len(orders) == 1 else None


def moment_of(text: str, order: Order | None, day_at: time) -> datetime:
    """In UTC, unless the text gives an offset. A day without a time is read as `day_at`."""
    if re.fullmatch(r"\d{5}(?:[.,]\d+)?", text):
        raise UnclearDate("is not a date but a number. Format the column as dates")
    numbers = _TWO_NUMBERS.search(text[:_MAX_LENGTH])
    pair = {int(numbers[1]), int(numbers[3])} if numbers else set()
    if not order and len(pair) == 2 and max(pair) <= 12:
        raise UnclearDate(
            "could have the day or the month first. Send `dates` as `day_first` or `month_first`"
        )
    # The parser would put the day first in 2026-01-02 too, if it were told to.
    day_first = bool(numbers) and order == "day_first"
    try:
        first, second = (_parse(text[:_MAX_LENGTH], day_first, each) for each in _DEFAULTS)
        moment = first.astimezone(UTC) if first.tzinfo else first.replace(tzinfo=UTC)
    except ValueError, OverflowError:
        raise UnclearDate("is not a date. Write it as 2026-03-31 or 2026-03-31T14:30Z") from None
    if first.date() != second.date() or len(text) > _MAX_LENGTH or moment.year < 1970:
        raise UnclearDate("is not a whole date. Write it as 2026-03-31")
    if numbers and order and first.day != int(numbers[1 if day_first else 3]):
        raise UnclearDate(f"is not written {order.replace('_', ' ')}")
    # Today has already begun in the east while it is still yesterday in UTC.
    if moment > now() + (CLOCK_DRIFT if first == second else _EAST):
        raise UnclearDate("is in the future. Without an offset, a time is read as UTC")
    return min(moment if first == second else datetime.combine(moment, day_at, UTC), now())


def _parse(text: str, day_first: bool, default: datetime) -> datetime:
    if re.match(r"\D*\d{6}(?!\d)", text):
        raise ValueError("six digits could be in any order")
    # The usual timestamp, a hundred times faster.
    with suppress(ValueError):
        if ":" in text:
            return datetime.fromisoformat(text)
    return parser.parse(text, default=default, dayfirst=day_first, tzinfos=_offset)


def _offset(zone: str | None, seconds: int | None) -> int | None:
    if zone and seconds is None:
        raise ValueError("a zone's short name may stand for several")
    return seconds
