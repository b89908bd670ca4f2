import random
import signal
import subprocess
import sys
from dataclasses import replace
from datetime import date, timedelta
from itertools import count

import pytest

from newsmill.cli.formatting.models import describe_retrainings
from newsmill.jobs.corpus.models import list_models
from newsmill.jobs.engine.versions import install_resource
from newsmill.jobs.topics import retrain
from newsmill.jobs.topics.active_tree import load_active_tree
from newsmill.jobs.topics.explanation import explain_topics
from newsmill.jobs.topics.labels import correct_topics
from newsmill.jobs.topics.retrain_trigger import find_languages_to_retrain
from newsmill.jobs.topics.tree_editing import replace_tree
from newsmill.records import Article
from newsmill.store.connection import connect, execute_sql
from newsmill.store.corpus.counts import count_pages
from newsmill.store.resources import ALL_LANGUAGES
from newsmill.store.topics import retrainings
from newsmill.store.topics.assignments import read_topics
from newsmill.store.work_queue import count_backlog
from newsmill.topics.taxonomy.tree import Topic, Tree
from tests.support import add_articles, export_and_read, run_all_stages
from tests.topics.synthetic import generate_text, generate_words

KEYWORDS = {"sport": "sport", "weather": "počasí", "health": "zdravotnictví"}
PERMUTED_KEYWORDS = {"sport": "počasí", "weather": "zdravotnictví", "health": "sport"}
_serial_numbers = count()


@pytest.fixture(autouse=True)
def _reset_serial_numbers(monkeypatch):
    monkeypatch.setattr(sys.modules[__name__], "_serial_numbers", count())


def publish_articles(db, count_per_topic, keywords=KEYWORDS, language="cs"):
    """Add `count_per_topic` articles on each topic, newer than all stored ones. Return each topic's last page id."""
    articles, topics = {}, []
    for topic, keyword in [*keywords.items()] * count_per_topic:
        number = next(_serial_numbers)
        day = date(2020, 1, 1) + timedelta(number)
        title, text = generate_text(topic, seed=number)
        tags = (keyword,) if keyword else ()
        articles[f"https://a.example/{number}"] = Article(title, text, language, day.isoformat(), keywords=tags)
        topics.append(topic)
    return dict(zip(topics, add_articles(db, articles).values(), strict=True))


@pytest.fixture
def untagged_ids(db):
    publish_articles(db, 12)
    return publish_articles(db, 1, dict.fromkeys(KEYWORDS))


def run_retraining(db, force=False, steps=(retrain.train, retrain.evaluate, retrain.promote)):
    run_id = f"run {next(_serial_numbers)}"
    for retraining_id in retrain.collect(run_id, force):
        for step in steps:
            step(retraining_id)
    run_all_stages()
    return retrainings.list_run_retrainings(db, run_id)


def read_topic_keys(db, page_ids):
    scores_by_page = read_topics(db, list(page_ids.values()))
    return {topic: [score.topic for score in scores_by_page[page_id]] for topic, page_id in page_ids.items()}


def list_active_model_ids(db):
    return [model.resource.id for model in list_models(db) if model.resource.is_active]


EXPECTED_TOPICS = {topic: [topic] for topic in KEYWORDS}


def test_retrain_on_keywords_classifies_untagged_articles(db, untagged_ids):
    other_layers_query = "SELECT page_id, stage, CAST(xmin AS text) FROM layers WHERE stage <> 'classify' ORDER BY 1, 2"
    original_rows = execute_sql(db, other_layers_query).all()
    assert read_topic_keys(db, untagged_ids) == {topic: [] for topic in KEYWORDS}
    [retraining] = run_retraining(db)
    assert (retraining.state, retraining.candidate_metrics.article_count, retraining.candidate_metrics.micro.f1) == (
        "promoted",
        7,
        1,
    )
    assert read_topic_keys(db, untagged_ids) == EXPECTED_TOPICS
    assert read_topics(db, [untagged_ids["sport"]])[untagged_ids["sport"]][0].origin == "model"
    assert execute_sql(db, other_layers_query).all() == original_rows
    assert explain_topics(db, untagged_ids["sport"], ["sport"])["sport"][0] in generate_words("sport")


def test_promoted_model_is_trained_on_all_articles_and_evaluated_on_newer_ones(db, untagged_ids):
    [first_retraining] = run_retraining(db)
    assert len(retrainings.read_training_page_ids(db, first_retraining.candidate_model_id)) == 36
    [repeated_retraining] = run_retraining(db)
    assert repeated_retraining.state == "skipped"
    assert "--force" in repeated_retraining.reason
    publish_articles(db, 8)
    [second_retraining] = run_retraining(db, steps=[retrain.train, retrain.evaluate])
    assert second_retraining.candidate_metrics.article_count == second_retraining.current_metrics.article_count == 12
    assert retrainings.read_training_page_ids(
        db, first_retraining.candidate_model_id
    ) < retrainings.read_training_page_ids(db, second_retraining.candidate_model_id)
    assert len(retrainings.read_training_page_ids(db, second_retraining.candidate_model_id)) == 60 - 12


def test_promote_refuses_worse_candidate(db, untagged_ids, newsmill):
    [first_retraining] = run_retraining(db)
    publish_articles(db, 25, PERMUTED_KEYWORDS)
    publish_articles(db, 9)
    [second_retraining] = run_retraining(db)
    assert second_retraining.state == "refused"
    assert second_retraining.candidate_metrics.micro.f1 < second_retraining.current_metrics.micro.f1
    assert list_active_model_ids(db) == [first_retraining.candidate_model_id]
    assert read_topic_keys(db, untagged_ids) == EXPECTED_TOPICS
    assert "refused" in newsmill("models", "list").out
    assert (
        f"F1 of model {first_retraining.candidate_model_id}"
        in newsmill("models", "show", second_retraining.candidate_model_id).out
    )


def test_model_rollback_restores_previous_topics(db, untagged_ids, newsmill):
    untagged_ids |= publish_articles(db, 1, {"transport": None})
    [first_retraining] = run_retraining(db)
    topics_query = "SELECT * FROM article_topics WHERE page_id = ANY(:ids) ORDER BY 1, 2"
    original_rows = execute_sql(db, topics_query, ids=list(untagged_ids.values())).all()
    publish_articles(db, 30, {"transport": "doprava"})
    assert run_retraining(db)[0].state == "promoted"
    retrained_topics = read_topic_keys(db, untagged_ids)
    assert retrained_topics["transport"] == ["transport"]
    assert "recomputes 70 articles" in newsmill("models", "use", first_retraining.candidate_model_id).out
    assert count_backlog(db) == {"classify": 70}
    assert read_topic_keys(db, untagged_ids) == retrained_topics
    run_all_stages()
    assert execute_sql(db, topics_query, ids=list(untagged_ids.values())).all() == original_rows
    assert read_topic_keys(db, untagged_ids)["transport"] == []
    newsmill("models", "use", "shipped", "--lang", "cs")
    run_all_stages()
    assert read_topic_keys(db, untagged_ids)["sport"] == []


def test_rollback_holds_until_released(db, untagged_ids, newsmill):
    run_retraining(db)
    assert "models release --lang cs" in newsmill("models", "use", "shipped", "--lang", "cs").out
    counts = count_pages(db)
    assert (counts.article_count, counts.pending_count, counts.reclassifying_count) == (39, 0, 39)
    assert "recomputes the topics of 39 articles" in newsmill("status").out
    [held_retraining] = run_retraining(db)
    assert (held_retraining.state, list_active_model_ids(db)) == ("held", [])
    assert "held" in newsmill("models", "list").out
    assert "again in cs" in newsmill("models", "release").out
    assert run_retraining(db)[0].state == "promoted"


def test_user_promotes_candidate_despite_hold(db, untagged_ids, newsmill):
    [first_retraining], [second_retraining] = run_retraining(db), run_retraining(db, force=True)
    newsmill("models", "use", second_retraining.candidate_model_id)
    assert retrainings.list_held_languages(db) == []
    newsmill("models", "use", first_retraining.candidate_model_id)
    publish_articles(db, 8)
    [held_retraining] = run_retraining(db)
    assert list_active_model_ids(db) == [first_retraining.candidate_model_id]
    newsmill("models", "use", held_retraining.candidate_model_id)
    assert list_active_model_ids(db) == [held_retraining.candidate_model_id]
    assert run_retraining(db, force=True)[0].state == "promoted"
    assert retrainings.list_held_languages(db) == ["cs"]


def test_rare_label_spreads_to_similar_article_after_retraining(db, untagged_ids):
    title, text = "Spolek chystá sraz", "Členové spolku se v sobotu sejdou na louce za vsí, kde změří své síly."
    articles = {
        f"https://b.example/{index}": Article(
            title,
            " ".join(random.Random(index).sample(text.split(), len(text.split()))),
            "cs",
            "2019-01-01",
            keywords=keywords,
        )
        for index, keywords in enumerate([("šipky",), ("šipky",), (), ("šipky",)])
    }
    page_ids = {"untagged": add_articles(db, articles)["https://b.example/2"]}
    assert "darts" not in read_topic_keys(db, page_ids)["untagged"]
    run_retraining(db, force=True)
    assert "darts" in read_topic_keys(db, page_ids)["untagged"]


def test_keyword_added_after_retraining_applies_to_training_articles(db, untagged_ids):
    text = "Krosna se prodává. Nová krosna je lehčí než stará krosna."
    article = Article("Krosna", text, "cs", "2019-01-01", keywords=("šipky",))
    page_ids = add_articles(db, {"https://b.example/krosna": article})
    run_retraining(db, force=True)
    topics = load_active_tree(db).topics
    assert "gardening" not in read_topic_keys(db, page_ids)["https://b.example/krosna"]
    edited_topic = replace(topics["gardening"], keywords={"cs": ("krosna",)})
    replace_tree(db, Tree((topics | {"gardening": edited_topic}).values()))
    db.commit()
    run_all_stages()
    assert "gardening" in read_topic_keys(db, page_ids)["https://b.example/krosna"]


def test_explanation_of_stored_article_names_url_directory(db):
    article = Article("Derby rozhodl závěr", "Domácí tým vyhrál zápas o dvě branky.", "cs", "2019-01-01")
    [page_id] = add_articles(db, {"https://a.example/hazena/derby": article}).values()
    assert explain_topics(db, page_id, ["handball"])["handball"][0] == "hazena"


def test_retrain_keeps_corrections_and_does_not_train_on_predictions(db, untagged_ids):
    run_retraining(db)
    correct_topics(db, untagged_ids["sport"], ["health"])
    db.commit()
    [retraining] = run_retraining(db, force=True)
    assert retrainings.read_training_page_ids(db, retraining.candidate_model_id) & set(untagged_ids.values()) == {
        untagged_ids["sport"]
    }
    assert read_topic_keys(db, untagged_ids)["sport"] == ["health"]


def test_tree_change_preserves_labels_and_never_assigns_removed_topic(db, untagged_ids):
    run_retraining(db)
    parents = {"added": None, "weather": "added", "sport": None}
    tree = Tree(Topic(key, parent, {"en": key}) for key, parent in parents.items())
    install_resource(db, "tree", ALL_LANGUAGES, tree.dump(), {})
    db.commit()
    assert read_topic_keys(db, untagged_ids) == EXPECTED_TOPICS | {"health": []}
    run_all_stages()
    assert read_topic_keys(db, untagged_ids) == EXPECTED_TOPICS | {"health": []}
    assert execute_sql(db, "SELECT count(*) FROM model_topics WHERE topic = 'health'").scalar() == 0


def test_retrain_skips_only_language_with_insufficient_labels(db, untagged_ids):
    assert "no article has topics" in next(describe_retrainings([]))
    publish_articles(db, 2, {"sport": "sport"}, "hu")
    czech_retraining, hungarian_retraining = run_retraining(db)
    assert czech_retraining.state == "promoted"
    assert (
        next(describe_retrainings([hungarian_retraining]))
        == "hu: skipped: training needs 20 labelled articles, and there are 2."
    )


STORED_MODELS_QUERY = (
    "SELECT id, is_active, md5(data), page_ids FROM resources JOIN model_articles ON resource_id = id ORDER BY 1"
)
KILL_DURING_PROMOTION_SCRIPT = """
import os, signal, sys
from newsmill.jobs.topics import retrain
retrain.retrainings.end_retraining = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
retrain.promote(int(sys.argv[1]))
"""


def test_promote_is_atomic_when_killed_and_retry_matches_uninterrupted_run(new_corpus, newsmill, tmp_path, monkeypatch):
    exports = []
    for is_interrupted in (False, True):
        monkeypatch.setattr(sys.modules[__name__], "_serial_numbers", count())
        with connect(new_corpus()) as db:
            publish_articles(db, 12)
            untagged_ids = publish_articles(db, 1, {"transport": None})
            [first_retraining] = run_retraining(db)
            publish_articles(db, 30, {"transport": "doprava"})
            [second_retraining] = run_retraining(db, steps=[retrain.train, retrain.evaluate])
            if is_interrupted:
                original_rows = execute_sql(db, STORED_MODELS_QUERY).all()
                process = subprocess.run(
                    [sys.executable, "-c", KILL_DURING_PROMOTION_SCRIPT, str(second_retraining.id)], check=False
                )
                assert process.returncode == -signal.SIGKILL
                assert (execute_sql(db, STORED_MODELS_QUERY).all(), list_active_model_ids(db), count_backlog(db)) == (
                    original_rows,
                    [first_retraining.candidate_model_id],
                    {},
                )
            for step in [retrain.promote, *is_interrupted * [retrain.train, retrain.evaluate, retrain.promote]]:
                step(second_retraining.id)
            assert (len(list_models(db)), list_active_model_ids(db), count_backlog(db)) == (
                2,
                [second_retraining.candidate_model_id],
                {"classify": 67},
            )
            run_all_stages()
            assert read_topic_keys(db, untagged_ids) == {"transport": ["transport"]}
            exports.append(export_and_read(newsmill, tmp_path))
    assert exports[0] == exports[1]


def test_promote_is_abandoned_if_active_model_changed(db, untagged_ids, newsmill):
    run_retraining(db)
    [second_retraining] = run_retraining(db, force=True, steps=[retrain.train, retrain.evaluate])
    newsmill("models", "use", "shipped", "--lang", "cs")
    retrain.promote(second_retraining.id)
    assert (retrainings.list_run_retrainings(db, second_retraining.run_id)[0].state, list_active_model_ids(db)) == (
        "abandoned",
        [],
    )


def test_prune_models_deletes_old_models_and_keeps_history(db, untagged_ids, monkeypatch):
    monkeypatch.setattr(retrainings, "_ROLLBACK_MODEL_COUNT", 1)
    abandoned_ids = [run_retraining(db, force=True, steps=[retrain.train])[0].candidate_model_id for _ in range(2)]
    promoted_ids = [run_retraining(db, force=True)[0].candidate_model_id for _ in range(3)]
    assert [model.resource.id for model in list_models(db)] == [abandoned_ids[-1], *promoted_ids[-2:]]
    assert (
        list(execute_sql(db, "SELECT state FROM retrainings ORDER BY id").scalars())
        == ["abandoned"] * 2 + ["promoted"] * 3
    )


def test_retrain_trigger_fires_at_threshold_and_resets_after_retraining(db, untagged_ids):
    assert find_languages_to_retrain() == {}
    publish_articles(db, 5)
    assert find_languages_to_retrain() == {"cs": 51}
    run_retraining(db, steps=[])
    assert find_languages_to_retrain() == {}
