"""How much of each library awaits its vectors, how fast they come, and what was asked about."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    for column in (
        sa.Column("embedder", sa.String, nullable=False, server_default=""),
        sa.Column("waiting", sa.BigInteger, nullable=False, server_default="0"),
        sa.Column("seconds_a_term", sa.Double),
    ):
        op.add_column("search_libraries", column)
    op.add_column("search_sources", sa.Column("asked_at", sa.Double))
    op.execute(
        "UPDATE search_libraries SET waiting = (SELECT coalesce(sum(length), 0)"
        " FROM search_passages WHERE library = search_libraries.key AND embedded_by = '')"
    )
