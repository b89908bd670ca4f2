"""The schema as SQLAlchemy metadata, for composing queries.

The migrations create the schema, including its storage settings, checks, triggers and views. A test compares them
with this module.
"""

from typing import Any

from sqlalchemy import (
    JSON,
    REAL,
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Double,
    ForeignKey,
    Identity,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    SmallInteger,
    Table,
    Text,
    UniqueConstraint,
    column,
    false,
    func,
    table,
    text,
    true,
)
from sqlalchemy.dialects.postgresql import ARRAY, DATERANGE, JSONB

metadata = MetaData()
_TIMESTAMP = DateTime(timezone=True)


def _create_id_column(integer_type: type[Integer] = BigInteger) -> Column[int]:
    return Column("id", integer_type, Identity(always=True), primary_key=True)


def _create_required_column(name: str, column_type: Any, default: Any = None) -> Column[Any]:
    return Column(name, column_type, nullable=False, server_default=default)


def _create_parent_key(name: str, parent: str) -> Column[int]:
    """Return a primary-key column whose rows are deleted with the row of `parent`."""
    return Column(name, ForeignKey(parent, ondelete="CASCADE"), primary_key=True)


# A feed, sitemap, front page, or directory or pattern of archives. An unsaved source was the input of a single run.
sources = Table(
    "sources",
    metadata,
    _create_id_column(),
    _create_required_column("location", Text),
    _create_required_column("is_saved", Boolean, true()),
    _create_required_column("is_paused", Boolean, false()),
    Column("since", Date),
    _create_required_column("added_at", _TIMESTAMP, func.now()),
    Column("polled_at", _TIMESTAMP),
    Column("last_success_at", _TIMESTAMP),
    Column("last_error_at", _TIMESTAMP),
    Column("last_error", Text),
    Index("sources_by_location", text("md5(location)"), "is_saved", unique=True),
)

# The cookie that the user set for a source. It has its own table, so that backups can omit it.
source_cookies = Table(
    "source_cookies",
    metadata,
    _create_parent_key("source_id", "sources.id"),
    _create_required_column("site", Text),
    _create_required_column("is_secure", Boolean),
    _create_required_column("header", Text),
)

# A file to import within `date_range`. `record_offset` counts the stored records of the version that `fingerprint`
# identifies. The file is pending while it has `requesting_run_ids`, and is claimed like a row of `work`.
archives = Table(
    "archives",
    metadata,
    _create_id_column(),
    _create_required_column("location", Text),
    _create_required_column("date_range", DATERANGE),
    Column("source_id", ForeignKey("sources.id", ondelete="SET NULL")),
    _create_required_column("size", BigInteger),
    Column("fingerprint", Text),
    _create_required_column("record_offset", BigInteger, "0"),
    _create_required_column("is_complete", Boolean, false()),
    Column("requesting_run_ids", ARRAY(Text)),
    Column("worker_id", BigInteger),
    Column("ended_at", _TIMESTAMP),
    Column("error_message", Text),
    Index("archives_by_location", text("md5(location)"), "date_range", unique=True),
    Index("archives_outstanding", "size", "id", postgresql_where=text("requesting_run_ids IS NOT NULL")),
    Index("archives_with_errors", "ended_at", postgresql_where=text("error_message IS NOT NULL")),
)

# The rate limit of each site, shared by all workers.
hosts = Table(
    "hosts",
    metadata,
    Column("site", Text, primary_key=True),
    _create_required_column("next_request_at", _TIMESTAMP, func.now()),
)

robots = Table(
    "robots",
    metadata,
    Column("origin", Text, primary_key=True),
    _create_required_column("fetched_at", _TIMESTAMP),
    _create_required_column("rules", Text),
)

# The crawl frontier. A page has the same `key` as in `pages`. A feed or sitemap has one key for each source and date
# range, since each selects other entries from it.
links = Table(
    "links",
    metadata,
    Column("key", LargeBinary, primary_key=True),
    _create_required_column("url", Text),
    _create_required_column("site", Text),
    Column("source_id", ForeignKey("sources.id", ondelete="CASCADE"), nullable=False),
    _create_required_column("role", Text),
    _create_required_column("depth", SmallInteger),
    Column("since", Date),
    Column("until", Date),
    Column("recent_since", Date),
    _create_required_column("hints", LargeBinary),
    Column("modified_at", _TIMESTAMP),
    _create_required_column("state", Text),  # due, deferred (to a later run) or done.
    _create_required_column("queued_at", _TIMESTAMP, func.now()),
    Column("fetched_at", _TIMESTAMP),
    _create_required_column("fetch_count", Integer, "0"),
    _create_required_column("failure_count", Integer, "0"),
    Column("error_message", Text),
    Column("etag", Text),
    Column("last_modified", Text),
    Column("page_key", LargeBinary),  # The key of the redirect target.
    _create_required_column("priority", SmallInteger, "0"),
    _create_required_column("has_temporary_redirect", Boolean, false()),
    _create_required_column("needs_review", Boolean, false()),  # Not yet compared with the clean stage's result.
    Column("dropped_pattern", Text),  # Set if the link is not fetched, since this URL pattern yields only listings.
    Index(
        "links_due",
        "site",
        text("(role = 'page')"),
        "priority",
        text("queued_at DESC"),
        postgresql_where=text("state = 'due'"),
    ),
    Index("links_to_review", "source_id", postgresql_where=text("needs_review")),
    Index("links_dropped", "site", "dropped_pattern", postgresql_where=text("dropped_pattern IS NOT NULL")),
    Index("links_outstanding", "source_id", "state", "site", postgresql_where=text("state <> 'done'")),
    Index("links_by_source", "source_id", text("(role = 'page')"), "fetched_at"),
)

# One row for each distinct URL. `key` is its digest, since a URL can exceed the size of an index entry.
pages = Table(
    "pages",
    metadata,
    _create_id_column(),
    Column("key", LargeBinary, nullable=False, unique=True),
    _create_required_column("url", Text),
    _create_required_column("host", Text),
    Column("source_id", ForeignKey("sources.id", ondelete="SET NULL")),
    _create_required_column("stored_at", _TIMESTAMP, func.now()),
    Index("pages_by_source", "source_id", "stored_at", postgresql_where=text("source_id IS NOT NULL")),
)

# Each distinct body of a page, compressed with zstd. The current one has the latest `last_seen`, then the greatest
# `digest`.
revisions = Table(
    "revisions",
    metadata,
    Column("page_id", BigInteger, primary_key=True),
    Column("digest", LargeBinary, primary_key=True),
    _create_required_column("first_seen", _TIMESTAMP),
    _create_required_column("last_seen", _TIMESTAMP),
    _create_required_column("content_type", Text),
    _create_required_column("hints", LargeBinary),
    _create_required_column("body", LargeBinary),
    Column("analysis", LargeBinary),  # A `RevisionAnalysis`, only in a family with several revisions.
)

# The pages that were split from another, or whose URL or state depends on their family. `family_key` is the key of
# the https URL without `www.`, and `base_url` is the URL that the page's revisions were saved under.
page_families = Table(
    "page_families",
    metadata,
    _create_parent_key("page_id", "pages.id"),
    _create_required_column("family_key", LargeBinary),
    _create_required_column("base_url", Text),
    _create_required_column("is_replaced", Boolean),
    Index("page_families_by_key", "family_key"),
)

# The `rel=next` pages of an article, numbered from 2 and compressed with zstd.
continuations = Table(
    "continuations",
    metadata,
    _create_parent_key("page_id", "pages.id"),
    Column("page_number", SmallInteger, primary_key=True),
    _create_required_column("url", Text),
    _create_required_column("fetched_at", _TIMESTAMP),
    _create_required_column("content_type", Text),
    _create_required_column("body", LargeBinary),
)

# Each stage's result for a page: either `data` or `rejection_reason`.
layers = Table(
    "layers",
    metadata,
    Column("page_id", BigInteger, primary_key=True),
    Column("stage", Text, primary_key=True),
    _create_required_column("version", Text),
    Column("rejection_reason", Text),
    Column("digest", LargeBinary),
    Column("data", LargeBinary),
    Index("layers_rejected", "page_id", "rejection_reason", postgresql_where=text("rejection_reason IS NOT NULL")),
)

# The fields of the clean layer that queries filter by. The tables of later stages reference this one.
articles = Table(
    "articles",
    metadata,
    Column("page_id", BigInteger, primary_key=True, autoincrement=False),
    _create_required_column("url", Text),
    _create_required_column("host", Text),
    _create_required_column("language", Text),
    _create_required_column("title", Text),
    Column("published", _TIMESTAMP),
    _create_required_column("day", Date),  # The publication date in the publisher's offset, or else the fetch date.
    Column("section", Text),
    _create_required_column("keywords", ARRAY(Text)),
    _create_required_column("tag_links", ARRAY(Text)),
    _create_required_column("words", Integer),
    Index("articles_by_day", "day", "page_id"),
    Index("articles_by_language", "language"),
    Index("articles_by_host", "host", "day"),
)

# The work queue. `worker_id` is the key of an advisory lock that the claiming session holds.
work = Table(
    "work",
    metadata,
    Column("stage", Text, primary_key=True),
    Column("page_id", BigInteger, primary_key=True),
    Column("worker_id", BigInteger),
    _create_required_column("attempt_count", SmallInteger, "0"),
)

failures = Table(
    "failures",
    metadata,
    Column("page_id", BigInteger, primary_key=True),
    Column("stage", Text, primary_key=True),
    _create_required_column("failed_at", _TIMESTAMP, func.now()),
    _create_required_column("traceback", Text),
)

# The versions that stale layers were last enqueued for, so that an unchanged stage needs no scan.
stage_versions = Table(
    "stage_versions",
    metadata,
    Column("stage", Text, primary_key=True),
    _create_required_column("versions", JSONB),
)

stage_speeds = Table(
    "stage_speeds",
    metadata,
    Column("day", Date, primary_key=True),
    Column("stage", Text, primary_key=True),
    _create_required_column("page_count", BigInteger),
    _create_required_column("seconds", Double),
)

# Models, vocabularies and topic trees. An empty `language` means all languages.
resources = Table(
    "resources",
    metadata,
    _create_id_column(Integer),
    _create_required_column("kind", Text),
    _create_required_column("language", Text),
    _create_required_column("created_at", _TIMESTAMP, func.now()),
    _create_required_column("is_active", Boolean, false()),
    _create_required_column("details", JSONB),
    _create_required_column("data", LargeBinary),
    Index("resources_active", "kind", "language", unique=True, postgresql_where=text("is_active")),
)

model_topics = Table(
    "model_topics",
    metadata,
    _create_parent_key("page_id", "articles.page_id"),
    Column("topic", Text, primary_key=True),
    _create_required_column("score", REAL),
    _create_required_column("starter", Boolean, false()),
    Index("model_topics_by_topic", "topic", "page_id", postgresql_include=["score", "starter"]),
)

# A user's topics for a page. The row references the page, so that it outlives a new cleaning.
corrections = Table(
    "corrections",
    metadata,
    _create_parent_key("page_id", "pages.id"),
    _create_required_column("topics", ARRAY(Text)),
    _create_required_column("corrected_at", _TIMESTAMP, func.now()),
)

# Topics that corrections or model results still refer to, but that are no longer in the tree.
removed_topics = Table("removed_topics", metadata, Column("topic", Text, primary_key=True))

# `label_sources` is a bit mask of where the publisher names the topic: 1 keywords, 2 tag links, 4 section. The row with
# the empty topic has the sources that are present at all. `site` is a host and a year, since templates change.
publisher_topics = Table(
    "publisher_topics",
    metadata,
    _create_parent_key("page_id", "articles.page_id"),
    Column("topic", Text, primary_key=True),
    _create_required_column("site", Text),
    _create_required_column("label_sources", SmallInteger),
    Index(
        "publisher_topics_by_topic",
        "topic",
        "page_id",
        postgresql_include=["site", "label_sources"],
        postgresql_where=text("topic <> ''"),
    ),
)

site_topics = Table(
    "site_topics",
    metadata,
    Column("site", Text, primary_key=True),
    Column("label_source", SmallInteger, primary_key=True),
    Column("topic", Text, primary_key=True),
    _create_required_column("article_count", Integer),
)

# Deltas of `site_topics`, appended by triggers on `publisher_topics` so that writers never block each other. They are
# summed at the end of a transaction, under the lock on `label_state`.
site_topic_changes = Table(
    "site_topic_changes",
    metadata,
    _create_required_column("site", Text),
    _create_required_column("label_source", SmallInteger),
    _create_required_column("topic", Text),
    _create_required_column("article_count", Integer),
)

# Topics that a site has in `label_sources` on every page. Derived from `site_topics`.
site_wide_topics = Table(
    "site_wide_topics",
    metadata,
    Column("site", Text, primary_key=True),
    Column("topic", Text, primary_key=True),
    _create_required_column("label_sources", SmallInteger),
)

# One row: the version that `publisher_topics` was mapped with, and a counter of changes to any article's topics.
label_state = Table(
    "label_state",
    metadata,
    _create_required_column("mapping_version", Text),
    _create_required_column("change_count", BigInteger),
)

# One row: the cached article counts by topic, computed at this value of `label_state.change_count`.
topic_counts = Table(
    "topic_counts",
    metadata,
    _create_required_column("change_count", BigInteger),
    _create_required_column("counted_at", _TIMESTAMP),
    Column("counts", JSON(none_as_null=True)),
)

# One language in one run of the retraining DAG. The row outlives its models, so their metrics are kept.
retrainings = Table(
    "retrainings",
    metadata,
    _create_id_column(Integer),
    _create_required_column("run_id", Text),
    _create_required_column("language", Text),
    _create_required_column("started_at", _TIMESTAMP, func.now()),
    _create_required_column("labelled_count", Integer),
    _create_required_column("state", Text),
    _create_required_column("reason", Text, ""),
    Column("current_model_id", Integer),  # Null for the starter model.
    Column("candidate_model_id", Integer),
    Column("current_metrics", JSONB(none_as_null=True)),
    Column("candidate_metrics", JSONB(none_as_null=True)),
    Column("plan", LargeBinary),  # The articles, their labels and the tree, until the retraining ends.
    UniqueConstraint("run_id", "language"),
)

# The training articles of each topic model, which its evaluation excludes.
model_articles = Table(
    "model_articles",
    metadata,
    _create_parent_key("resource_id", "resources.id"),
    _create_required_column("page_ids", ARRAY(BigInteger)),
)

# When each model was last active, which decides the models kept for a rollback.
model_uses = Table(
    "model_uses",
    metadata,
    _create_parent_key("resource_id", "resources.id"),
    _create_required_column("used_at", _TIMESTAMP),
)

# The languages whose topic model the user rolled back. Retraining promotes no candidate in them.
promotion_holds = Table("promotion_holds", metadata, Column("language", Text, primary_key=True))

# Deletion does not cascade: the duplicates of a removed article must be linked again first.
sketches = Table(
    "sketches",
    metadata,
    Column("page_id", ForeignKey("articles.page_id"), primary_key=True),
    _create_required_column("sort_key", BigInteger),
    _create_required_column("shingle_count", Integer),
    _create_required_column("bands", ARRAY(BigInteger)),
    _create_required_column("blocks", ARRAY(BigInteger), "{}"),
    _create_required_column("context", BigInteger, "0"),
)

# The sketches by block. A block's hash includes the site.
blocks = Table(
    "blocks",
    metadata,
    Column("block", BigInteger, primary_key=True),
    Column("context", BigInteger, primary_key=True),
    Column("page_id", BigInteger, primary_key=True),
)

# The blocks with at least `MIN_REPEATED_CONTEXTS` contexts in `blocks`.
repeated_blocks = Table("repeated_blocks", metadata, Column("block", BigInteger, primary_key=True, autoincrement=False))

# The MinHash index: sketches by band, longest text first.
bands = Table(
    "bands",
    metadata,
    Column("band", BigInteger, primary_key=True),
    Column("sort_key", BigInteger, primary_key=True),
    Column("page_id", BigInteger, primary_key=True),
)

# Every member of a duplicate group. `parent_id` contains the member's text, and `original_id` represents the group.
duplicate_groups = Table(
    "duplicate_groups",
    metadata,
    Column("page_id", BigInteger, primary_key=True, autoincrement=False),
    _create_required_column("original_id", BigInteger),
    Column("parent_id", BigInteger),
    Index("duplicate_groups_by_original", "original_id"),
    Index("duplicate_groups_by_parent", "parent_id"),
)

# The entities in each article. `key` is the case-folded base form, or the full name for a lone surname.
mentions = Table(
    "mentions",
    metadata,
    _create_parent_key("page_id", "articles.page_id"),
    Column("kind", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    _create_required_column("base", Text),
    _create_required_column("count", Integer),
    Index("mentions_by_key", "key", "page_id"),
    Index(
        "mentions_by_person_word",
        text("string_to_array(key, ' '::text)"),
        postgresql_using="gin",
        postgresql_where=text("kind = 'PER'"),
    ),
)

# Each article's distinct words and lemmas, hashed by `corpus/search_terms.py`, since integers are indexed twice as fast
# as text.
search_terms = Table(
    "search_terms",
    metadata,
    _create_parent_key("page_id", "articles.page_id"),
    _create_required_column("terms", ARRAY(BigInteger)),
    Index("search_terms_by_term", "terms", postgresql_using="gin"),
)

# Views. `origin` is user, publisher, model or starter; labels have only the first two.
duplicates = table("duplicates", column("page_id", BigInteger), column("original_id", BigInteger))
publisher_labels = table("publisher_labels", column("page_id", BigInteger), column("topic", Text))
article_labels = table("article_labels", column("page_id", BigInteger), column("topic", Text), column("origin", Text))
article_topics = table(
    "article_topics",
    column("page_id", BigInteger),
    column("topic", Text),
    column("score", REAL),
    column("origin", Text),
)
# Each member of a duplicate group, with the correction of each corrected member.
group_corrections = table(
    "group_corrections",
    column("page_id", BigInteger),
    column("corrected_id", BigInteger),
    column("topics", ARRAY(Text)),
    column("corrected_at", _TIMESTAMP),
)
VIEWS = (duplicates, group_corrections, publisher_labels, article_labels, article_topics)
