CREATE TABLE model_topics (
    page_id bigint NOT NULL REFERENCES articles ON DELETE CASCADE,
    topic text NOT NULL,
    score real NOT NULL,
    starter boolean NOT NULL DEFAULT false,
    PRIMARY KEY (page_id, topic)
);
CREATE INDEX model_topics_by_topic ON model_topics (topic, page_id) INCLUDE (score, starter);

-- A user's topics for a page. They hang on the page, so that they outlive its cleaning.
CREATE TABLE corrections (
    page_id bigint PRIMARY KEY REFERENCES pages ON DELETE CASCADE,
    topics text[] NOT NULL,
    corrected_at timestamptz NOT NULL DEFAULT now()
);

-- Topics that corrections or a model's results still name, but the tree no longer has.
CREATE TABLE removed_topics (topic text PRIMARY KEY);

-- The topics that a publisher names for an article. `places` has a bit for each place that names one: 1 for keywords,
-- 2 for tag links and 4 for the section. The empty topic has the places that hold anything, so that they can be
-- counted. `site` is a host and a year, since sites change their habits.
CREATE TABLE publisher_topics (
    page_id bigint NOT NULL REFERENCES articles ON DELETE CASCADE,
    topic text NOT NULL,
    site text NOT NULL,
    places smallint NOT NULL,
    PRIMARY KEY (page_id, topic)
);
CREATE INDEX publisher_topics_by_topic ON publisher_topics (topic, page_id) INCLUDE (site, places) WHERE topic <> '';

-- How many articles of a site name each topic in each place. Writers only append to `site_topic_changes`, so
-- they never wait for each other. The changes are added up at the end of a transaction, under `label_state`'s lock.
CREATE TABLE site_topics (
    site text NOT NULL,
    place smallint NOT NULL,
    topic text NOT NULL,
    articles integer NOT NULL,
    PRIMARY KEY (site, place, topic)
) WITH (fillfactor = 50);
CREATE TABLE site_topic_changes (LIKE site_topics);

CREATE FUNCTION note_site_topics() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO site_topic_changes
    SELECT site, place, topic, CASE TG_OP WHEN 'INSERT' THEN count(*) ELSE -count(*) END
    FROM changed, unnest(ARRAY[1, 2, 4]) place WHERE places & place > 0 GROUP BY site, place, topic;
    RETURN NULL;
END $$;
CREATE TRIGGER added AFTER INSERT ON publisher_topics REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION note_site_topics();
CREATE TRIGGER removed AFTER DELETE ON publisher_topics REFERENCING OLD TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION note_site_topics();

-- Topics that a site puts in these places on every page. It follows from `site_topics` alone.
CREATE TABLE site_wide_topics (
    site text NOT NULL,
    topic text NOT NULL,
    places smallint NOT NULL,
    PRIMARY KEY (site, topic)
);

-- One row: what `publisher_topics` was mapped with, and a number that rises whenever some article's topics change.
CREATE TABLE label_state (mapped_with text NOT NULL, changes bigint NOT NULL);
INSERT INTO label_state VALUES ('', 0);

-- One row: the last count of articles by topic, made when `label_state.changes` had this value.
CREATE TABLE topic_counts (changes bigint NOT NULL, counted_at timestamptz NOT NULL, counts json);
INSERT INTO topic_counts VALUES (-1, 'epoch', NULL);

CREATE VIEW publisher_labels AS
SELECT page_id, topic FROM publisher_topics p
WHERE topic <> '' AND NOT EXISTS (
    SELECT FROM site_wide_topics w WHERE w.site = p.site AND w.topic = p.topic AND p.places & ~w.places = 0);

-- What people, and no model, say of each article.
CREATE VIEW article_labels AS
SELECT page_id, topic, text 'user' AS origin
FROM corrections JOIN articles USING (page_id), unnest(topics) topic
WHERE NOT EXISTS (SELECT FROM removed_topics r WHERE r.topic = topic.topic)
UNION ALL
SELECT page_id, topic, text 'publisher' FROM publisher_labels p
WHERE NOT EXISTS (SELECT FROM corrections c WHERE c.page_id = p.page_id);

-- The topics that readers see, each once for an article and without the ancestors that it implies.
-- `origin` is user, publisher, model or starter.
CREATE VIEW article_topics AS
SELECT page_id, topic, real '1' AS score, origin FROM article_labels
UNION ALL
SELECT page_id, topic, score, CASE WHEN starter THEN 'starter' ELSE 'model' END
FROM model_topics m
-- An anti-join with `publisher_labels` would say the same, but resolves every label in the corpus first.
LEFT JOIN (SELECT * FROM publisher_topics WHERE topic <> '') p USING (page_id, topic)
WHERE (p.site IS NULL OR (p.site, topic, p.places) IN (
        SELECT site, topic, within FROM site_wide_topics, generate_series(1, 7) within WHERE within & ~places = 0))
  AND topic NOT IN (TABLE removed_topics)
  AND NOT EXISTS (SELECT FROM corrections c WHERE c.page_id = m.page_id);
