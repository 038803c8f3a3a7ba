"""People, singers and recordings."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    """Create the tables."""
    op.create_table(
        "people",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("name", sa.String, nullable=False),
    )
    op.create_table(
        "singers",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("owner_id", sa.String, sa.ForeignKey("people.id"), nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("style", sa.String),
        sa.Column("low_midi", sa.Integer),
        sa.Column("high_midi", sa.Integer),
    )
    op.create_table(
        "recordings",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("owner_id", sa.String, sa.ForeignKey("people.id"), nullable=False),
        sa.Column("singer_id", sa.String, sa.ForeignKey("singers.id"), nullable=False),
        sa.Column("title", sa.String, nullable=False),
        sa.Column("style", sa.String),
        sa.Column("recorded_at", sa.DateTime, nullable=False),
        sa.Column("added_at", sa.DateTime, nullable=False),
        sa.Column("origin", sa.String, nullable=False),
        sa.Column("capture", sa.JSON),
        sa.Column("file_name", sa.String, nullable=False),
        sa.Column("size_bytes", sa.Integer, nullable=False),
        sa.Column("sha256", sa.String, nullable=False),
        sa.Column("search_text", sa.String, nullable=False),
        sa.Column("status", sa.String, nullable=False),
        sa.Column("problem", sa.String),
        sa.Column("digest", sa.JSON),
    )
    op.create_index("recordings_by_date", "recordings", ["recorded_at", "added_at"])
    op.create_index("recordings_by_singer", "recordings", ["singer_id", "recorded_at", "added_at"])
    op.create_index("recordings_by_status", "recordings", ["status"])
