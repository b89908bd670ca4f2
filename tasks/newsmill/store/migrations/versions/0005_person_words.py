"""Index the words of persons' names, so that a surname finds the full names."""

from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.execute(
        "CREATE INDEX mentions_by_person_word ON mentions USING gin (string_to_array(key, ' ')) WHERE kind = 'PER'"
    )
