"""Extend the crawler's tables, re-enqueue the links that were lost, and remove credentials from stored URLs."""

from alembic import op
from sqlalchemy import text

from newsmill.masking import remove_credentials

revision = "0003"
down_revision = "0002"

# The origin of a link was not recorded, so it has the priority of an undated one until it is listed again.
_SCHEMA = """
ALTER TABLE links
    ADD priority smallint NOT NULL DEFAULT 2,
    ADD has_temporary_redirect boolean NOT NULL DEFAULT false,
    ADD needs_review boolean NOT NULL DEFAULT false,
    ADD dropped_pattern text;
ALTER TABLE links ALTER priority SET DEFAULT 0;
DROP INDEX links_due;
CREATE INDEX links_due ON links (site, (role = 'page'), priority, queued_at DESC) WHERE state = 'due';
CREATE INDEX links_to_review ON links (source_id) WHERE needs_review;
CREATE INDEX links_dropped ON links (site, dropped_pattern) WHERE dropped_pattern IS NOT NULL;
CREATE TABLE source_cookies (
    source_id bigint PRIMARY KEY REFERENCES sources ON DELETE CASCADE,
    site text NOT NULL,
    is_secure boolean NOT NULL,
    header text NOT NULL
);
CREATE TABLE continuations (
    page_id bigint REFERENCES pages ON DELETE CASCADE,
    page_number smallint,
    url text NOT NULL,
    fetched_at timestamptz NOT NULL,
    content_type text NOT NULL,
    body bytea NOT NULL,
    PRIMARY KEY (page_id, page_number)
)
"""
_REJECTED_KEYS = """
SELECT pages.key FROM layers JOIN pages ON pages.id = page_id WHERE stage = 'clean' AND rejection_reason IS NOT NULL
"""
# One statement each: under OR, Postgres runs a subquery that exceeds `work_mem` once for every link.
_LOST_LINK_CONDITIONS = (
    "error_message ~ '^(HTTP 40[14] |more than [0-9]+ redirects|robots.txt forbids)'",
    f"page_key IN ({_REJECTED_KEYS} AND rejection_reason IN ('consent wall', 'paywall', 'error page', 'too short'))",
    # The kind of a redirect was not recorded, so every redirect that led to no article of its own counts as temporary.
    f"page_key <> key AND page_key IN ({_REJECTED_KEYS})",
    """page_key <> key
       AND page_key IN (SELECT page_key FROM links WHERE page_key <> key GROUP BY page_key HAVING count(*) > 1)""",
)
_REQUEUE_LINKS = """
UPDATE links SET state = 'deferred', failure_count = 0, etag = NULL, last_modified = NULL
WHERE role = 'page' AND state = 'done'
"""
_UPDATE_URL = text(
    "UPDATE pages SET url = :url WHERE id = :page_id; UPDATE articles SET url = :url WHERE page_id = :page_id"
)


def upgrade() -> None:
    op.execute(_SCHEMA)
    for condition in _LOST_LINK_CONDITIONS:
        op.execute(f"{_REQUEUE_LINKS} AND {condition}")
    db = op.get_bind()
    for row in db.execute(text("SELECT id, url FROM pages WHERE url ~ '[@=]'")).all():
        if (url := remove_credentials(row.url)) != row.url:
            db.execute(_UPDATE_URL, {"page_id": row.id, "url": url})
