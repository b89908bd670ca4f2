"""Add promotion holds, with one for each language whose latest promoted topic model is already rolled back."""

from alembic import op

revision = "0006"
down_revision = "0005"

_ADD_EXISTING_HOLDS = """
INSERT INTO promotion_holds
SELECT language FROM retrainings r WHERE state = 'promoted' GROUP BY language
HAVING max(candidate_model_id) > coalesce(
    (SELECT max(id) FROM resources WHERE kind = 'topics' AND language = r.language AND is_active), 0)
"""


def upgrade() -> None:
    op.execute("CREATE TABLE promotion_holds (language text PRIMARY KEY)")
    op.execute(_ADD_EXISTING_HOLDS)
