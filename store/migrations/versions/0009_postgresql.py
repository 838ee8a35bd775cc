"""What PostgreSQL needs of its own: search without FTS5, and room for what SQLite can hold."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

# SQLite's integers have 64 bits.
_WIDENED = {
    "meters": ("used", "cap"),
    "search_libraries": ("key", "revision", "vector_revision"),
    "search_sources": ("key", "library"),
    "search_passages": ("id", "library", "source"),
}


def upgrade() -> None:
    if op.get_bind().dialect.name != "postgresql":
        return
    for table, columns in _WIDENED.items():
        op.execute(f"ALTER TABLE {table} " + ", ".join(f"ALTER {c} TYPE bigint" for c in columns))
    for name in ("libraries_key", "sources_key", "passages_id"):
        op.execute(f"ALTER SEQUENCE search_{name}_seq AS bigint")

    op.create_table(
        "search_terms",
        sa.Column("rowid", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("body", sa.Text, nullable=False),
    )
    source = sa.ForeignKey("search_sources.key", ondelete="CASCADE")
    op.create_table(
        "search_postings",
        sa.Column("term", sa.Text, nullable=False, index=True),
        sa.Column("source", sa.BigInteger, source, nullable=False, index=True),
        sa.Column("places", sa.Text, nullable=False),
    )
    op.drop_index("ix_search_passages_embedded_by")
    op.create_index("ix_search_passages_embedded_by", "search_passages", ["embedded_by", "id"])

    # An entry of a B-tree holds 2,704 bytes, and a name may have 1,000 Chinese characters.
    op.drop_constraint("uq_documents_library_id_name", "documents")
    op.execute(
        "CREATE UNIQUE INDEX uq_documents_library_id_name ON documents (library_id, md5(name))"
    )
    op.execute("CREATE INDEX ix_documents_name ON documents USING hash (name)")
