-- One row for each distinct address. `key` is a digest of it, since an address can outgrow an index entry.
CREATE TABLE pages (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    key bytea NOT NULL UNIQUE,
    url text NOT NULL,
    host text NOT NULL,
    source_id bigint REFERENCES sources ON DELETE SET NULL,
    stored_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX pages_by_source ON pages (source_id, stored_at) WHERE source_id IS NOT NULL;

-- Each distinct body that a page has had. The current one is the last seen, then the greatest digest.
CREATE TABLE revisions (
    page_id bigint NOT NULL,
    digest bytea NOT NULL,
    first_seen timestamptz NOT NULL,
    last_seen timestamptz NOT NULL,
    content_type text NOT NULL,
    hints bytea NOT NULL,
    body bytea NOT NULL,
    PRIMARY KEY (page_id, digest)
);
-- Bodies and layers arrive compressed with zstd, so Postgres must not try again.
ALTER TABLE revisions ALTER body SET STORAGE EXTERNAL;

-- Each stage's result for a page, or its reason for rejecting the page.
CREATE TABLE layers (
    page_id bigint NOT NULL,
    stage text NOT NULL,
    version text NOT NULL,
    rejected text,
    digest bytea,
    data bytea,
    PRIMARY KEY (page_id, stage),
    CHECK ((rejected IS NULL) <> (data IS NULL))
) WITH (toast_tuple_target = 8160);
ALTER TABLE layers ALTER data SET STORAGE EXTERNAL;
CREATE INDEX layers_rejected ON layers (page_id, rejected) WHERE rejected IS NOT NULL;

-- The clean layer's fields that queries select by. Other stages' tables hang on this one.
CREATE TABLE articles (
    page_id bigint PRIMARY KEY,
    url text NOT NULL,
    host text NOT NULL,
    language text NOT NULL,
    title text NOT NULL,
    published timestamptz,
    day date NOT NULL,  -- Of publication in the publisher's offset, or else of the fetch.
    section text,
    keywords text[] NOT NULL,
    tag_links text[] NOT NULL,
    words integer NOT NULL
);
CREATE INDEX articles_by_day ON articles (day, page_id);
CREATE INDEX articles_by_language ON articles (language);
CREATE INDEX articles_by_host ON articles (host, day);
