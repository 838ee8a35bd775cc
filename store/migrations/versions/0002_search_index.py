"""The search index."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "search_libraries",
        sa.Column("key", sa.Integer, primary_key=True),
        sa.Column("library_id", sa.String, nullable=False),
        sa.UniqueConstraint("library_id", name="uq_search_libraries_library_id"),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("vector_revision", sa.Integer, nullable=False),
    )
    library = "search_libraries.key"
    op.create_table(
        "search_sources",
        sa.Column("key", sa.Integer, primary_key=True),
        sa.Column("source_id", sa.String, nullable=False, index=True),
        sa.Column("library", sa.Integer, sa.ForeignKey(library), nullable=False, index=True),
        sa.Column("origin", sa.LargeBinary, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "search_passages",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("library", sa.Integer, sa.ForeignKey(library), nullable=False),
        sa.Column(
            "source", sa.Integer, sa.ForeignKey("search_sources.key"), nullable=False, index=True
        ),
        sa.Column("length", sa.Integer, nullable=False),
        sa.Column("year", sa.Integer),
        sa.Column("embedded_by", sa.String, nullable=False, index=True),
        sa.Column("excerpt", sa.LargeBinary, nullable=False),
        sa.Column("vectors", sa.LargeBinary),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "ix_search_passages_library",
        "search_passages",
        ["library", "embedded_by", "source", "length", "year"],
    )
    if op.get_bind().dialect.name != "sqlite":
        return  # PostgreSQL has its terms from revision 0009
    # Terms arrive already split and folded, so the tokenizer only has to leave them whole.
    op.execute(
        "CREATE VIRTUAL TABLE search_terms USING "
        "fts5(title, body, columnsize=0, tokenize=\"ascii tokenchars '_.'\")"
    )
    op.execute("CREATE VIRTUAL TABLE search_postings USING fts5vocab(search_terms, instance)")


def downgrade() -> None:
    for name in ("postings", "terms", "passages", "sources", "libraries"):
        op.drop_table(f"search_{name}")
