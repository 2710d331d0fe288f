"""Makes a large pool from a few screened CVs, since screening 100,000 would take hours."""

from evenhand.service.database.tables import metadata
from tests.server import Server

# Larger than any id of the CVs that were really screened.
STRIDE = 1000


def _other(column: str) -> dict[str, str]:
    return {column: f"md5({column}::text || n)::uuid"}


def _shifted(column: str) -> dict[str, str]:
    return {column: f"{column} + n * {STRIDE}"}


# What differs in copy `n` of each table's rows. Each copy applied a day before the last.
_POOL = {
    "candidates": _other("id") | {"external_id": "external_id || '-' || n"},
    "documents": _shifted("id") | _other("candidate_id"),
    "originals": _shifted("document_id"),
    "embeddings": _shifted("document_id"),
    "cvs": _other("id") | _shifted("document_id"),
    "changes": _other("id") | {"updated_at": "updated_at - n * interval '1 hour'"},
}
_APPLIED = {
    "scores": _shifted("id") | _shifted("document_id"),
    "applications": {"applied_at": "applied_at - n * interval '1 day'"}
    | _other("id")
    | _other("candidate_id")
    | _other("cv_id")
    | _shifted("score_id")
    | _shifted("document_id"),
}


def multiply(server: Server, copies: int, applying: int | None = None) -> None:
    """Each stored CV comes to be there `copies` times, and `applying` of those in its vacancy."""
    with server.database() as database:
        for tables, times in ((_POOL, copies), (_APPLIED, min(copies, applying or copies))):
            for table, changed in tables.items():
                columns = [each.name for each in metadata.tables[table].c if each.computed is None]
                values = ", ".join(changed.get(column, column) for column in columns)
                database.execute(
                    f"INSERT INTO {table} ({', '.join(columns)})"
                    f" SELECT {values} FROM {table}, generate_series(1, {times - 1}) AS n"
                )
        for table in ("documents", "scores"):
            database.execute(f"ALTER TABLE {table} ALTER id RESTART WITH {copies * STRIDE}")
        database.execute("VACUUM ANALYZE")
        database.execute("CHECKPOINT")
