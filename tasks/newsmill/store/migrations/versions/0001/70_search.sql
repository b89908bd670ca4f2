-- Each article's distinct lemmas, for full-text search. A term is the 8-byte BLAKE2b of a lemma in lower case,
-- since numbers are indexed twice as fast as text.
CREATE TABLE search_terms (
    page_id bigint PRIMARY KEY REFERENCES articles ON DELETE CASCADE,
    terms bigint[] NOT NULL
) WITH (toast_tuple_target = 8160);
-- Hashes do not compress, and queries do not rely on their statistics.
ALTER TABLE search_terms ALTER terms SET STORAGE EXTERNAL, ALTER terms SET STATISTICS 0;
-- A long pending list makes each merge into the index serve more articles.
CREATE INDEX search_terms_by_term ON search_terms USING gin (terms) WITH (gin_pending_list_limit = 16384);
