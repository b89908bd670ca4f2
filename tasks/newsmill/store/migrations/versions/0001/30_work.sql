-- What is outstanding. `worker` names an advisory lock that the claimant's session holds while it lives.
CREATE TABLE work (
    stage text NOT NULL,
    page_id bigint NOT NULL,
    worker bigint,
    tries smallint NOT NULL DEFAULT 0,
    PRIMARY KEY (stage, page_id)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);

CREATE TABLE failures (
    page_id bigint NOT NULL,
    stage text NOT NULL,
    failed_at timestamptz NOT NULL DEFAULT now(),
    traceback text NOT NULL,
    PRIMARY KEY (page_id, stage)
);

-- The versions that stale layers were last queued for, so that an unchanged stage costs no scan.
CREATE TABLE stage_versions (
    stage text PRIMARY KEY,
    versions jsonb NOT NULL
);

CREATE TABLE stage_speeds (
    day date NOT NULL,
    stage text NOT NULL,
    pages bigint NOT NULL,
    seconds double precision NOT NULL,
    PRIMARY KEY (day, stage)
);

-- Models, vocabularies and topic trees. An empty `language` means all languages.
CREATE TABLE resources (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind text NOT NULL,
    language text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    active boolean NOT NULL DEFAULT false,
    details jsonb NOT NULL,
    data bytea NOT NULL
);
ALTER TABLE resources ALTER data SET STORAGE EXTERNAL;
CREATE UNIQUE INDEX resources_active ON resources (kind, language) WHERE active;
