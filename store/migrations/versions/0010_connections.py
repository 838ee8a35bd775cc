"""Models and services added in the browser, and libraries that stay off remote models."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "connections",
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("settings", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("kind", "name", name="pk_connections"),
    )
    op.create_table(
        "local_only_libraries",
        sa.Column("library_id", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("library_id", name="pk_local_only_libraries"),
        sa.ForeignKeyConstraint(
            ["library_id"],
            ["libraries.id"],
            name="fk_local_only_libraries_library_id",
            ondelete="CASCADE",
        ),
    )


def downgrade() -> None:
    op.drop_table("local_only_libraries")
    op.drop_table("connections")
