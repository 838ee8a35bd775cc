"""Every table outside the search index. Nothing here is particular to SQLite.

Times are seconds since the epoch. Contract values are JSON text, kept exactly as written.
"""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    text,
)

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)

Wide = BigInteger().with_variant(Integer, "sqlite")  # 64 bits on both
Serial = Wide


def id_column() -> Column[str]:
    return Column("id", Text, primary_key=True)


def _text(name: str) -> Column[str]:
    return Column(name, Text, nullable=False)


def _count(name: str) -> Column[int]:
    return Column(name, Integer, nullable=False, default=0)


def _time(name: str) -> Column[float]:
    return Column(name, Double, nullable=False)


def belongs(name: str, table: str, *, key: bool = False, optional: bool = False) -> Column[str]:
    parent = ForeignKey(f"{table}.id", ondelete="CASCADE")
    return Column(name, Text, parent, nullable=optional, primary_key=key, index=optional)


users = Table(
    "users",
    metadata,
    id_column(),
    Column("name", Text, nullable=False, unique=True),
    _text("role"),
    _time("created_at"),
)

groups = Table("groups", metadata, id_column(), Column("name", Text, nullable=False, unique=True))

memberships = Table(
    "memberships",
    metadata,
    belongs("user_id", "users", key=True),
    belongs("group_id", "groups", key=True),
)

tokens = Table(
    "tokens",
    metadata,
    Column("digest", Text, primary_key=True),
    belongs("user_id", "users"),
    _text("purpose"),  # "api", "local", or "events:<run id>"
    _time("created_at"),
    Column("expires_at", Double),
)

libraries = Table(
    "libraries",
    metadata,
    id_column(),
    belongs("owner_id", "users"),
    _text("name"),
    Column("origin", Text),  # for a library that mirrors paths on disk: their digest
    _time("created_at"),
    UniqueConstraint("owner_id", "origin"),
)

documents = Table(
    "documents",
    metadata,
    id_column(),
    belongs("library_id", "libraries"),
    _text("name"),
    _text("fingerprint"),  # of the file and the reader, so that an unchanged file is not read again
    Column("error", Text),  # why the file last offered under this name could not be read
    UniqueConstraint("library_id", "name"),
)

texts = Table("texts", metadata, Column("digest", Text, primary_key=True), _text("text"))

sources = Table(
    "sources",
    metadata,
    id_column(),
    belongs("document_id", "documents"),
    _count("version"),
    Column("current", Boolean, nullable=False),
    Column("text_digest", Text, ForeignKey("texts.digest"), nullable=False, index=True),
    _text("card"),
    _text("structure"),  # the document without its text
    Column("skipped", Text),  # parts that could not be read
    UniqueConstraint("document_id", "version"),
)

records = Table(
    "records",
    metadata,
    id_column(),
    belongs("owner_id", "users"),
    _text("kind"),  # "research", or "answer" for a follow-up's or a one-off question's own run
    Column("answers", Text, ForeignKey("records.id", ondelete="CASCADE"), index=True),
    Column("session_id", Text),
    _text("title"),  # its report's, once it has one
    Column("question", Text, nullable=False, server_default=""),  # the task's, to search in
    _text("mode"),
    _text("template"),
    _text("status"),
    Column("review_state", Text),
    Column("summary", Text),
    _text("task"),
    Column("plan", Text),
    Column("questions", Text),  # the clarifying ones that await an answer
    _text("asked"),  # the boundaries asked about so far, round by round
    Column("held", Text),  # the evidence and outline that await approval
    Column("archived_at", Double),
    Column("inbox_from", Text),  # the ISO date from which it waits for an editor; null: it does not
    _count("version_no"),
    Column("parent_record_id", Text),
    _text("root_record_id"),
    Column("last_error", Text),
    Column("latest_run_id", Text),
    _count("head_version"),  # the last package version made; advances by compare-and-swap
    Column("package_version", Integer),  # the one that the record stands on
    _time("created_at"),
    _time("updated_at"),
    Index(None, "owner_id", "created_at"),
    Index(None, "created_at"),
)

_LIVE_RESEARCH = text("status in ('queued', 'running') and kind <> 'plan'")

runs = Table(
    "runs",
    metadata,
    id_column(),
    belongs("record_id", "records"),
    _text("kind"),
    _text("status"),
    Column("error", Text),
    _text("brief"),
    Column("revision", Text),  # what it starts from, if not from nothing
    _count("last_event_id"),
    _time("created_at"),
    Column("ended_at", Double),
    Index(None, "record_id"),
    Index(None, "status"),
    Index(
        "one_live_run_for_a_record",
        "record_id",
        unique=True,
        sqlite_where=_LIVE_RESEARCH,
        postgresql_where=_LIVE_RESEARCH,
    ),
)

work_items = Table(
    "work_items",
    metadata,
    id_column(),
    Column("run_id", Text, ForeignKey("runs.id", ondelete="CASCADE")),
    Column("owner_id", Text, ForeignKey("users.id", ondelete="CASCADE")),  # where it has no run
    _text("key"),  # the same work has the same key, so it is ordered once
    _text("role"),
    _text("step"),
    _text("subject"),
    _text("request"),
    _text("input_digest"),
    Column("input_version", Integer, nullable=False, server_default="1"),
    _text("source_ids"),  # the snapshots that its request or result rests on
    _text("status"),
    _count("attempts"),
    Column("lease", Text),
    Column("lease_until", Double),
    Column("result", Text),
    Column("error", Text),
    Column("seconds", Double),
    _time("created_at"),
    UniqueConstraint("run_id", "key"),
    Index(None, "status", "lease_until"),
)

outbox = Table(
    "outbox",
    metadata,
    Column("id", Serial, primary_key=True),
    belongs("work_id", "work_items"),
    _time("due_at"),
    Column("sent_at", Double),
    Index(None, "work_id"),
    sqlite_autoincrement=True,
)

events = Table(
    "events",
    metadata,
    belongs("run_id", "runs", key=True),
    Column("id", Integer, primary_key=True, autoincrement=False),
    _text("type"),
    _text("data"),
    _time("created_at"),
)

meters = Table(
    "meters",
    metadata,
    belongs("run_id", "runs", key=True),
    Column("meter", Text, primary_key=True),
    Column("used", Wide, nullable=False, default=0),
    Column("cap", Wide, nullable=False, default=0),
)

# Every call to a language model. It outlives its run, so deleting a record wins no tokens back.
model_calls = Table(
    "model_calls",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("run_id", Text, ForeignKey("runs.id", ondelete="SET NULL")),
    Column("owner_id", Text, ForeignKey("users.id", ondelete="CASCADE")),
    _text("call"),
    Column("tokens", Wide, nullable=False, server_default="0"),  # reserved, and at its end used
    Column("created_at", Double, nullable=False, server_default="0"),
    Index(None, "run_id"),
    Index(None, "owner_id", "created_at"),
)

packages = Table(
    "packages",
    metadata,
    belongs("record_id", "records", key=True),
    Column("version", Integer, primary_key=True, autoincrement=False),
    _text("digest"),
    Column("parent", Text),
    _text("content"),
    _time("created_at"),
)

# The sources that a record's present package cites, to find what a new version makes stale.
record_sources = Table(
    "record_sources",
    metadata,
    belongs("record_id", "records", key=True),
    belongs("source_id", "sources", key=True),
    Index(None, "source_id"),
)

messages = Table(
    "messages",
    metadata,
    Column("position", Serial, primary_key=True),
    belongs("record_id", "records"),
    _text("message"),
    Index(None, "record_id"),
)

basket = Table(
    "basket",
    metadata,
    id_column(),
    belongs("user_id", "users"),
    belongs("source_id", "sources"),
    Column("span_start", Integer),
    Column("span_end", Integer),
    _time("created_at"),
    Index(None, "user_id"),
)

decisions = Table(
    "decisions",
    metadata,
    Column("position", Serial, primary_key=True),
    belongs("record_id", "records"),
    Column("user_id", Text, ForeignKey("users.id"), nullable=False),
    _text("decision"),
    Index(None, "record_id"),
)
