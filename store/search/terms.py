"""Where each term stands. Both databases give the same places, so a search ranks alike on both.

`search_terms` holds each passage's terms. On SQLite it is an FTS5 table. On PostgreSQL it is a
plain one, and `search_postings` is derived from it, with a row for each term of each source.
A place is twice the passage's id, plus one if the term is in its title.
"""

from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import insert, text
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.store.search.tables import search_terms

TERM_CHARACTERS = 600  # so that any term fits an entry of a B-tree

_ADD = insert(search_terms)
# One string for each term is far quicker to fetch than one row for each place.
_PLACES = {
    "sqlite": text(
        "SELECT group_concat(doc * 2 + (col = 'title'), ' ') FROM search_postings "
        "WHERE term = :term"
    ),
    "postgresql": text(
        "SELECT string_agg(places, ' ') FROM search_postings "
        f"WHERE term = left(:term, {TERM_CHARACTERS})"
    ),
}
_POST = text(f"""
    INSERT INTO search_postings (term, source, places)
    SELECT left(word.term, {TERM_CHARACTERS}), passage.source,
           string_agg(CAST(passage.id * 2 + word.in_title AS text), ' ')
    FROM search_passages AS passage
    JOIN search_terms AS terms ON terms.rowid = passage.id
    CROSS JOIN LATERAL (
        SELECT unnest(string_to_array(terms.title, ' ')), 1
        UNION ALL SELECT unnest(string_to_array(terms.body, ' ')), 0
    ) AS word (term, in_title)
    WHERE passage.source = ANY(:sources)
    GROUP BY 1, 2
""")


async def add(
    connection: AsyncConnection, source: int, rows: Sequence[Mapping[str, object]]
) -> None:
    await connection.execute(_ADD, rows)
    await post(connection, [source])


async def post(connection: AsyncConnection, sources: Collection[int]) -> None:
    """Derives the postings of sources that have none yet. They go when their source does."""
    if connection.dialect.name == "postgresql":
        await connection.execute(_POST, {"sources": list(sources)})


async def unpost_all(connection: AsyncConnection) -> None:
    if connection.dialect.name == "postgresql":
        await connection.execute(text("DELETE FROM search_postings"))


async def places(connection: AsyncConnection, term: str) -> str:
    """With spaces between them, in no order."""
    return await connection.scalar(_PLACES[connection.dialect.name], {"term": term}) or ""
