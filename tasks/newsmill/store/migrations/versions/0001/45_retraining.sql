-- One language's part in one run of the retraining DAG. The row outlives its models, which keeps their figures.
-- `state` is collected, trained or judged on the way, then skipped, refused, promoted or abandoned.
CREATE TABLE retrainings (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    run text NOT NULL,
    language text NOT NULL,
    started_at timestamptz NOT NULL DEFAULT now(),
    labelled integer NOT NULL,
    state text NOT NULL,
    reason text NOT NULL DEFAULT '',
    current_id integer,  -- The model in use at the start; none for the starter model.
    candidate_id integer,
    current_figures jsonb,
    candidate_figures jsonb,
    plan bytea,  -- The articles, their labels and the tree, until the retraining ends.
    UNIQUE (run, language)
);

-- What each topic model has learnt from, so that it is never judged on those articles.
CREATE TABLE model_articles (
    resource_id integer PRIMARY KEY REFERENCES resources ON DELETE CASCADE,
    page_ids bigint[] NOT NULL
);

-- When each model was last in use, which decides the ones to keep for a rollback.
CREATE TABLE model_uses (
    resource_id integer PRIMARY KEY REFERENCES resources ON DELETE CASCADE,
    used_at timestamptz NOT NULL
);
