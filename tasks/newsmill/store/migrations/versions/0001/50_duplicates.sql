-- `size` counts an article's distinct runs of five words. Rows go through `withdraw`, which links their copies anew.
CREATE TABLE sketches (
    page_id bigint PRIMARY KEY REFERENCES articles,
    standing bigint NOT NULL,
    size integer NOT NULL,
    bands bigint[] NOT NULL
);

-- The sketches by band, longest text first.
CREATE TABLE bands (
    band bigint NOT NULL,
    standing bigint NOT NULL,
    page_id bigint NOT NULL,
    PRIMARY KEY (band, standing, page_id)
);

-- Every member of a group of copies. `parent_id` was found to contain it, and `original_id` is the one kept.
CREATE TABLE copies (
    page_id bigint PRIMARY KEY,
    original_id bigint NOT NULL,
    parent_id bigint
);
CREATE INDEX copies_by_original ON copies (original_id);
CREATE INDEX copies_by_parent ON copies (parent_id);

-- One row for each duplicate, with the article that is kept.
CREATE VIEW duplicates AS SELECT page_id, original_id FROM copies WHERE page_id <> original_id;
