-- A feed, sitemap or front page, or archives by folder or pattern. One that is not `saved` was a single run's input.
CREATE TABLE sources (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    location text NOT NULL,
    saved boolean NOT NULL DEFAULT true,
    paused boolean NOT NULL DEFAULT false,
    since date,
    added_at timestamptz NOT NULL DEFAULT now(),
    polled_at timestamptz,
    last_success timestamptz,
    last_error_at timestamptz,
    last_error text
);
CREATE UNIQUE INDEX sources_by_location ON sources (md5(location), saved);

-- A file to import, within a range of days. `position` counts the records already stored of the version that
-- `fingerprint` names. It is outstanding while runs are in `wanted_by`, and claimed like a row of `work`.
CREATE TABLE archives (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    location text NOT NULL,
    days daterange NOT NULL,
    source_id bigint REFERENCES sources ON DELETE SET NULL,
    size bigint NOT NULL,
    fingerprint text,
    position bigint NOT NULL DEFAULT 0,
    complete boolean NOT NULL DEFAULT false,
    wanted_by text[],
    worker bigint,
    ended_at timestamptz,
    problem text
);
CREATE UNIQUE INDEX archives_by_location ON archives (md5(location), days);
CREATE INDEX archives_outstanding ON archives (size, id) WHERE wanted_by IS NOT NULL;
CREATE INDEX archives_with_problems ON archives (ended_at) WHERE problem IS NOT NULL;

-- When each site may next be asked, whichever worker asks.
CREATE TABLE hosts (
    site text PRIMARY KEY,
    next_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE robots (
    origin text PRIMARY KEY,
    fetched_at timestamptz NOT NULL,
    rules text NOT NULL
);

-- Every address that the crawler has met. A page has the key that it has in `pages`. A feed or sitemap has a key
-- for each source and range of days, since each takes other entries from it. A parked link waits for the next run.
CREATE TABLE links (
    key bytea PRIMARY KEY,
    url text NOT NULL,
    site text NOT NULL,
    source_id bigint NOT NULL REFERENCES sources ON DELETE CASCADE,
    role text NOT NULL,
    depth smallint NOT NULL,
    since date,
    until date,
    recent date,
    hints bytea NOT NULL,
    changed timestamptz,
    state text NOT NULL CHECK (state IN ('due', 'parked', 'done')),
    queued_at timestamptz NOT NULL DEFAULT now(),
    fetched_at timestamptz,
    fetches integer NOT NULL DEFAULT 0,
    failures integer NOT NULL DEFAULT 0,
    error text,
    etag text,
    last_modified text,
    page_key bytea  -- Where its redirects led.
);
CREATE INDEX links_due ON links (site, (role = 'page'), queued_at DESC) WHERE state = 'due';
CREATE INDEX links_outstanding ON links (source_id, state, site) WHERE state <> 'done';
CREATE INDEX links_by_source ON links (source_id, (role = 'page'), fetched_at);
