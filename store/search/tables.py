"""The index's tables. `search_terms` and `search_postings` differ by database: see `terms.py`."""

from sqlalchemy import (
    BigInteger,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    String,
    Table,
    column,
    table,
)

from factdesk.store.tables import Wide, metadata

search_libraries = Table(
    "search_libraries",
    metadata,
    Column("key", Wide, primary_key=True),
    Column("library_id", String, nullable=False, unique=True),
    # Both rise with each change, so that a reader knows when its copy in memory is out of date.
    Column("revision", Wide, nullable=False),
    Column("vector_revision", Wide, nullable=False),
    Column("embedder", String, nullable=False, server_default=""),  # whose vectors it is to have
    Column(
        "waiting", BigInteger, nullable=False, server_default="0"
    ),  # terms, at most, that lack them
    Column("seconds_a_term", Double),
)

search_sources = Table(
    "search_sources",
    metadata,
    Column("key", Wide, primary_key=True),
    Column("source_id", String, nullable=False, index=True),
    Column("library", ForeignKey("search_libraries.key"), nullable=False, index=True),
    Column("origin", LargeBinary, nullable=False),
    Column("asked_at", Double),  # when a question last found it without vectors
    sqlite_autoincrement=True,
)

search_passages = Table(
    "search_passages",
    metadata,
    Column("id", Wide, primary_key=True),
    Column("library", ForeignKey("search_libraries.key"), nullable=False),
    Column("source", ForeignKey("search_sources.key"), nullable=False, index=True),
    Column("length", Integer, nullable=False),  # in terms
    Column("year", Integer),  # unused: a statement's period comes from its context
    Column("embedded_by", String, nullable=False, index=True),  # the model's name; empty: waiting
    Column("excerpt", LargeBinary, nullable=False),
    Column("vectors", LargeBinary),  # see `vectors.py`
    Index("ix_search_passages_library", "library", "embedded_by", "source", "length", "year"),
    sqlite_autoincrement=True,
)

search_terms = table("search_terms", column("rowid", Wide), column("title"), column("body"))


def scoped(library: int, term: str) -> str:
    """Each library has its own terms, so others change neither its statistics nor its speed."""
    return f"{library}_{term}"
