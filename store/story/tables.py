"""The story graph's tables. Whatever holds words hangs on its records and documents, and goes with
them. Reviews and sources hold none, so history can still say that something is gone.
"""

from sqlalchemy import Boolean, Column, Double, Index, Integer, Table, Text

from factdesk.store.tables import belongs, id_column, metadata, records

HOLDERS = {
    "record_id": "records",
    "other_record_id": "records",
    "document_id": "documents",
    "other_document_id": "documents",
    "library_id": "libraries",
}


def _texts(*names: str, optional: bool = False) -> list[Column[str]]:
    return [Column(name, Text, nullable=optional) for name in names]


def _counts(*names: str) -> list[Column[int]]:
    return [Column(name, Integer, nullable=False, default=0) for name in names]


def _flags(*names: str) -> list[Column[bool]]:
    return [Column(name, Boolean, nullable=False, default=False) for name in names]


def _times(*names: str, optional: bool = False) -> list[Column[float]]:
    return [Column(name, Double, nullable=optional) for name in names]


def _holders() -> list[Column[str]]:
    return [belongs(name, table, optional=True) for name, table in HOLDERS.items()]


preferences = Table(
    "memory_supervisors",
    metadata,
    belongs("user_id", "users", key=True),
    *_flags("enabled"),
    *_texts("preferences"),
)

plans = Table(
    "memory_plans",
    metadata,
    id_column(),
    belongs("user_id", "users"),
    *_texts("name", "scope", "period"),
    *_counts("interval_minutes"),
    *_flags("suggest", "paused"),
    *_times("next_at", "created_at"),
    Index(None, "next_at"),
)

reviews = Table(
    "memory_reviews",
    metadata,
    id_column(),
    belongs("user_id", "users"),
    *_texts("status", "began_by", "scope", "period"),
    *_texts("plan_id", "error", "result", optional=True),
    *_flags("suggest"),
    Column("total", Integer),  # null until its parts have been listed
    *_counts("done", "failed", "batches", "sources_read"),
    *_times("created_at"),
    *_times("started_at", "ended_at", optional=True),
    # Unused: a review is leased through its work item. During a rolling upgrade, gateways from
    # before revision 0013 still read and write these three.
    *_texts("lease", optional=True),
    *_times("lease_until", optional=True),
    *_counts("takes"),
    Index(None, "user_id", "created_at"),
    Index(None, "status"),
)

# What a review has yet to read. A row goes in the transaction that commits its last findings.
parts = Table(
    "memory_parts",
    metadata,
    belongs("review_id", "memory_reviews", key=True),
    Column("position", Integer, primary_key=True, autoincrement=False),
    *_texts("kind", "subject_id"),
    *_flags("failed"),
)

sources = Table(
    "memory_sources",
    metadata,
    id_column(),
    belongs("user_id", "users"),
    *_texts("kind", "line_id", "subject_id", "origin"),
    *_texts("review_id", "last_review_id"),  # the first and the last to read it
    *_counts("length", "read_to"),
    *_times("time", "read_at"),
    Index(None, "subject_id", "user_id"),
    Index(None, "line_id"),
    Index(None, "review_id"),
    Index(None, "last_review_id"),
)

snapshots = Table(
    "memory_snapshots",
    metadata,
    belongs("id", "memory_sources", key=True),
    *_holders(),
    *_texts("title"),
    *_texts("text", optional=True),  # a document's is its library's own snapshot
)

items = Table(
    "memory_items",
    metadata,
    id_column(),
    belongs("user_id", "users"),
    *_texts("type", "kind", "line_id"),
    *_holders(),
    *_times("time"),
    *_flags("current", "passing", "gone", "removed"),
    *_texts("basis", "written_by"),
    *_texts("state", "from_id", "to_id", "key", "review_id", optional=True),
    *_texts("terms"),
    # The user's words, or those that they confirmed. No review writes to these.
    *_texts("own_terms", "own_title", "own_text", optional=True),
    *_texts("title", "text", "cites", "passages"),
    Index(None, "user_id", "type", "time"),
    Index(None, "line_id", "type"),
    Index(None, "key"),
    Index(None, "from_id"),
    Index(None, "to_id"),
    Index(None, "review_id"),
)

# A mark hangs on its story line, so a line that went with one version is made again from the rest.
marks = Table(
    "memory_marks",
    metadata,
    belongs("user_id", "users", key=True),
    Column("subject_id", Text, primary_key=True),
    belongs("line_id", "memory_items"),
    *_times("stamp", "since"),
    *_counts("tally"),
    Index(None, "line_id"),
)

corrections = Table(
    "memory_corrections",
    metadata,
    id_column(),
    belongs("item_id", "memory_items"),
    belongs("user_id", "users"),
    *_counts("number"),  # among its item's
    *_texts("action", "before"),
    *_flags("undone"),
    *_times("created_at"),
    Index(None, "item_id"),
    Index(None, "user_id", "created_at"),
)

suggestions = Table(
    "memory_suggestions",
    metadata,
    id_column(),
    belongs("item_id", "memory_items"),
    belongs("user_id", "users"),
    *_texts("kind", "state", "line_id", "review_id", "title", "text", "grounds"),
    *_flags("passing"),
    *_times("created_at"),
    Index(None, "item_id"),
    Index(None, "line_id"),
    Index(None, "user_id", "created_at"),
)

# A record's other versions are found without going through all its owner's.
Index("ix_records_versions", records.c.root_record_id, records.c.kind, records.c.owner_id)
