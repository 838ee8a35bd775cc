"""What a database holds, as it says itself, so that no new table can be forgotten."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Connection,
    Double,
    LargeBinary,
    TableClause,
    Text,
    column,
    func,
    inspect,
    select,
    table,
    text,
)
from sqlalchemy.ext.asyncio import AsyncConnection
from sqlalchemy.types import TypeEngine

from factdesk.store.search.tables import search_terms

# The revision is the migrations' to write. The rest follows from `search_terms`.
_DERIVED = {"alembic_version", "search_postings"} | {
    f"search_terms_{part}" for part in ("config", "content", "data", "docsize", "idx")
}
_PLAIN: dict[type, type[TypeEngine[Any]]] = {
    str: Text,
    int: BigInteger,
    float: Double,
    bool: Boolean,
    bytes: LargeBinary,
}
_SEQUENCES = """
    SELECT table_name, column_name, serial
    FROM information_schema.columns,
         pg_get_serial_sequence(format('%I.%I', table_schema, table_name), column_name) AS serial
    WHERE table_schema = current_schema() AND serial IS NOT NULL
"""
_LAST_VALUE = "pg_sequence_last_value(CAST(serial AS regclass))"


async def names(connection: AsyncConnection) -> list[str]:
    found = await connection.run_sync(lambda inner: inspect(inner).get_table_names())
    return sorted(set(found) - _DERIVED)


async def tables(connection: AsyncConnection) -> list[TableClause]:
    """Describes each table, with types that read and write alike on either database."""
    return [await connection.run_sync(_described, name) for name in await names(connection)]


def _described(connection: Connection, name: str) -> TableClause:
    if name == search_terms.name:  # FTS5 lists neither its row ids nor any types
        return search_terms
    found = inspect(connection).get_columns(name)
    return table(
        name, *(column(c["name"], _PLAIN.get(c["type"].python_type, c["type"])) for c in found)
    )


async def last_ids(connection: AsyncConnection) -> dict[str, int]:
    """Returns each table's last id, where it is remembered, so that no id is given twice."""
    query = (
        "SELECT name, seq FROM sqlite_sequence"
        if connection.dialect.name == "sqlite"
        else f"SELECT table_name, {_LAST_VALUE} FROM ({_SEQUENCES}) AS each"
    )
    return {name: last for name, last in await connection.execute(text(query)) if last}


async def continue_after(connection: AsyncConnection, last: Mapping[str, int]) -> None:
    """New ids follow these, those that it has given itself, and those of the rows."""
    own = await last_ids(connection)
    last = own | {name: max(id_, own.get(name, 0)) for name, id_ in last.items()}
    if connection.dialect.name == "sqlite":
        await _continue_sqlite(connection, last)
        return
    for name, key, sequence in (await connection.execute(text(_SEQUENCES))).all():
        ids = table(name, column(key, BigInteger)).c[key]
        highest = await connection.scalar(select(func.max(ids)))
        if wanted := max(highest or 0, last.get(name, 0)):
            await connection.execute(
                text("SELECT setval(CAST(CAST(:sequence AS text) AS regclass), :wanted)"),
                {"sequence": sequence, "wanted": wanted},
            )


async def _continue_sqlite(connection: AsyncConnection, last: Mapping[str, int]) -> None:
    await connection.execute(text("DELETE FROM sqlite_sequence"))
    for name, id_ in last.items():
        await connection.execute(
            text("INSERT INTO sqlite_sequence VALUES (:name, :id)"), {"name": name, "id": id_}
        )
