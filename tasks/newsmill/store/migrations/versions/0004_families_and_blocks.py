"""Adds page families and repeated blocks, and applies a topic correction to its whole duplicate group."""

from alembic import op

revision = "0004"
down_revision = "0003"

_TABLES = """
ALTER TABLE revisions ADD analysis bytea;
CREATE TABLE page_families (
    page_id bigint PRIMARY KEY REFERENCES pages ON DELETE CASCADE,
    family_key bytea NOT NULL,
    base_url text NOT NULL,
    is_replaced boolean NOT NULL
);
CREATE INDEX page_families_by_key ON page_families (family_key);

ALTER TABLE sketches ADD blocks bigint[] NOT NULL DEFAULT '{}', ADD context bigint NOT NULL DEFAULT 0;
CREATE TABLE blocks (
    block bigint NOT NULL,
    context bigint NOT NULL,
    page_id bigint NOT NULL,
    PRIMARY KEY (block, context, page_id)
);
CREATE TABLE repeated_blocks (block bigint PRIMARY KEY)
"""
# A page whose credentials were removed no longer has the key of its URL, so its family is recorded.
_MASKED_PAGES = r"""
INSERT INTO page_families (page_id, family_key, base_url, is_replaced)
SELECT id, substr(sha256(convert_to(regexp_replace(url, '^https?://(www\.)?', 'https://'), 'UTF8')), 1, 16), url, false
FROM pages WHERE key <> substr(sha256(convert_to(url, 'UTF8')), 1, 16)
"""
# The views have no aggregate, so that a query for one article stays an index lookup.
_VIEWS = """
CREATE VIEW group_corrections AS
SELECT m.page_id, c.page_id AS corrected_id, c.topics, c.corrected_at
FROM corrections c JOIN duplicate_groups g USING (page_id) JOIN duplicate_groups m USING (original_id);

CREATE OR REPLACE VIEW article_labels AS
SELECT page_id, topic, text 'user' AS origin
FROM (SELECT page_id, topics FROM corrections c
      WHERE NOT EXISTS (SELECT FROM duplicate_groups g WHERE g.page_id = c.page_id)
      UNION ALL
      SELECT page_id, topics FROM group_corrections c
      WHERE NOT EXISTS (
          SELECT FROM group_corrections later WHERE later.page_id = c.page_id
          AND (later.corrected_at, later.corrected_id) > (c.corrected_at, c.corrected_id))) latest
JOIN articles USING (page_id), unnest(topics) topic
WHERE NOT EXISTS (SELECT FROM removed_topics r WHERE r.topic = topic.topic)
UNION ALL
SELECT page_id, topic, text 'publisher' FROM publisher_labels p
WHERE NOT EXISTS (SELECT FROM corrections c WHERE c.page_id = p.page_id)
  AND NOT EXISTS (SELECT FROM group_corrections c WHERE c.page_id = p.page_id);

CREATE OR REPLACE VIEW article_topics AS
SELECT page_id, topic, real '1' AS score, origin FROM article_labels
UNION ALL
SELECT page_id, topic, score, CASE WHEN starter THEN 'starter' ELSE 'model' END
FROM model_topics m
LEFT JOIN (SELECT * FROM publisher_topics WHERE topic <> '') p USING (page_id, topic)
WHERE (p.site IS NULL OR (p.site, topic, p.label_sources) IN (
        SELECT site, topic, subset FROM site_wide_topics, generate_series(1, 7) subset
        WHERE subset & ~label_sources = 0))
  AND topic NOT IN (TABLE removed_topics)
  AND NOT EXISTS (SELECT FROM corrections c WHERE c.page_id = m.page_id)
  AND NOT EXISTS (SELECT FROM group_corrections c WHERE c.page_id = m.page_id);

UPDATE label_state SET change_count = change_count + 1
"""
# Records that were skipped are not stored, so a file that may have any is read again when it is next given.
_ARCHIVE_PROGRESS = r"""
UPDATE archives SET is_complete = false, record_offset = 0
WHERE requesting_run_ids IS NULL AND (error_message IS NOT NULL OR location !~* '\.(jsonl|ndjson|[xs]?html?)(\.gz)?$')
"""


def upgrade() -> None:
    for statements in (_TABLES, _MASKED_PAGES, _VIEWS, _ARCHIVE_PROGRESS):
        op.execute(statements)
