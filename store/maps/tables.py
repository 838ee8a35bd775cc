"""The tables of maps. Nothing here is particular to SQLite."""

from sqlalchemy import Column, Double, ForeignKey, Index, Integer, Table, Text

from factdesk.store.tables import metadata

# A map is read, drawn and rebuilt as a whole, so its content is one JSON value.
maps = Table(
    "maps",
    metadata,
    Column("id", Text, primary_key=True),
    Column("owner_id", Text, ForeignKey("users.id", ondelete="CASCADE"), nullable=False),
    Column("record_id", Text, ForeignKey("records.id", ondelete="CASCADE")),
    Column("title", Text, nullable=False),
    Column("language", Text, nullable=False),
    Column("recipe", Text, nullable=False),  # what it is built from, besides a record
    Column("built_from", Text, nullable=False),  # names the input of the last build
    Column("atlas", Text, nullable=False),
    Column("counts", Text, nullable=False),  # so that a list reads no content
    Column("revision", Integer, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("updated_at", Double, nullable=False),
    Index(None, "owner_id"),
    Index(None, "record_id"),
)

map_aliases = Table(
    "map_aliases",
    metadata,
    Column("user_id", Text, ForeignKey("users.id", ondelete="CASCADE"), primary_key=True),
    Column("key", Text, primary_key=True),
    Column("alias", Text, nullable=False),  # with no titles, it hides a built-in one
)
