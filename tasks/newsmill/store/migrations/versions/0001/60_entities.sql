-- The names in each article. `key` is the case-folded base form.
CREATE TABLE mentions (
    page_id bigint NOT NULL REFERENCES articles ON DELETE CASCADE,
    kind text NOT NULL,
    key text NOT NULL,
    base text NOT NULL,
    count integer NOT NULL,
    PRIMARY KEY (page_id, kind, key)
);
CREATE INDEX mentions_by_key ON mentions (key, page_id);
