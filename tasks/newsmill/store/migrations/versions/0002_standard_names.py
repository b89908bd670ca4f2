"""Rename tables, columns and indexes to the terms that the code uses. Views follow renames by themselves."""

from alembic import op

revision = "0002"
down_revision = "0001"

_COLUMN_RENAMES = {
    "sources": {"saved": "is_saved", "paused": "is_paused", "last_success": "last_success_at"},
    "archives": {
        "days": "date_range",
        "position": "record_offset",
        "complete": "is_complete",
        "wanted_by": "requesting_run_ids",
        "worker": "worker_id",
        "problem": "error_message",
    },
    "hosts": {"next_at": "next_request_at"},
    "links": {
        "recent": "recent_since",
        "changed": "modified_at",
        "fetches": "fetch_count",
        "failures": "failure_count",
        "error": "error_message",
    },
    "layers": {"rejected": "rejection_reason"},
    "work": {"worker": "worker_id", "tries": "attempt_count"},
    "stage_speeds": {"pages": "page_count"},
    "resources": {"active": "is_active"},
    "publisher_topics": {"places": "label_sources"},
    "site_topics": {"place": "label_source", "articles": "article_count"},
    "site_topic_changes": {"place": "label_source", "articles": "article_count"},
    "site_wide_topics": {"places": "label_sources"},
    "label_state": {"mapped_with": "mapping_version", "changes": "change_count"},
    "topic_counts": {"changes": "change_count"},
    "retrainings": {
        "run": "run_id",
        "labelled": "labelled_count",
        "current_id": "current_model_id",
        "candidate_id": "candidate_model_id",
        "current_figures": "current_metrics",
        "candidate_figures": "candidate_metrics",
    },
    "sketches": {"standing": "sort_key", "size": "shingle_count"},
    "bands": {"standing": "sort_key"},
}
_INDEX_RENAMES = {
    "archives_with_problems": "archives_with_errors",
    "copies_pkey": "duplicate_groups_pkey",
    "copies_by_original": "duplicate_groups_by_original",
    "copies_by_parent": "duplicate_groups_by_parent",
}
# A function's body is stored as text, so it does not follow the renames.
_TRIGGER_FUNCTION = """
ALTER FUNCTION note_site_topics RENAME TO record_site_topic_changes;
CREATE OR REPLACE FUNCTION record_site_topic_changes() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO site_topic_changes
    SELECT site, label_source, topic, CASE TG_OP WHEN 'INSERT' THEN count(*) ELSE -count(*) END
    FROM changed, unnest(ARRAY[1, 2, 4]) label_source
    WHERE label_sources & label_source > 0 GROUP BY site, label_source, topic;
    RETURN NULL;
END $$
"""
_LINK_STATES = """
ALTER TABLE links DROP CONSTRAINT links_state_check;
UPDATE links SET state = 'deferred' WHERE state = 'parked';
ALTER TABLE links ADD CONSTRAINT links_state_check CHECK (state IN ('due', 'deferred', 'done'))
"""


def upgrade() -> None:
    for table_name, renames in _COLUMN_RENAMES.items():
        for old_name, new_name in renames.items():
            op.alter_column(table_name, old_name, new_column_name=new_name)
    op.rename_table("copies", "duplicate_groups")
    for old_name, new_name in _INDEX_RENAMES.items():
        op.execute(f"ALTER INDEX {old_name} RENAME TO {new_name}")
    op.execute(_TRIGGER_FUNCTION)
    op.execute(_LINK_STATES)
