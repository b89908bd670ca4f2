import json

import pytest

from newsmill.cli.formatting.status import describe_corpus
from newsmill.entities.taggers import get_shipped_tagger
from newsmill.jobs.corpus.search import search_articles
from newsmill.jobs.export.selection import SelectionRequest
from newsmill.records import Article
from newsmill.store.connection import execute_sql
from newsmill.store.corpus.counts import count_pages
from newsmill.store.corpus.mentions import find_mention_keys
from tests.entities.examples import CONLL, format_sentence
from tests.support import add_articles, run_all_stages

HUNGARIAN_TEXT = "Kovács Péter tegnap Budapesten tárgyalt az OTP Bankkal. A miniszter szerint Budapest szép város."


@pytest.fixture
def corpus(tmp_path):
    (path := tmp_path / "train.conll").write_text(CONLL)
    return path


@pytest.mark.parametrize("method", ["sequence", "tree", "mlp", "svm"])
def test_trained_model_tags_unseen_entities(newsmill, corpus, tmp_path, method):
    model, expected = tmp_path / "model", format_sentence("Pavel Horák", "Jihlavě")
    assert newsmill("train", "entities", corpus, "--lang", "cs", "--method", method, "--out", model).code == 0
    (path := tmp_path / "new.conll").write_text("".join(line.split("\t")[0] + "\n" for line in expected.splitlines()))
    assert newsmill("entities", "--lang", "cs", "--model", model, path).out == expected


def test_baseline_tags_only_training_entities(newsmill, corpus, tmp_path):
    newsmill("train", "entities", corpus, "--lang", "cs", "--method", "baseline", "--out", tmp_path / "model")
    (path := tmp_path / "test.conll").write_text(format_sentence("Pavel Horák", "Brně"))
    table = newsmill("evaluate", "entities", path, "--lang", "cs", "--model", tmp_path / "model").out
    assert table.splitlines()[-1].split() == ["phrase", "all", "1.0000", "0.5000", "0.6667", "2"]


def test_entities_prints_one_json_line_per_input_line(newsmill, tmp_path):
    (path := tmp_path / "text").write_text(f"\n{HUNGARIAN_TEXT}\n")
    empty_row, text_row = map(json.loads, newsmill("entities", "--lang", "hu", path).out.splitlines())
    assert empty_row == {"line": 1, "entities": []}
    assert [
        (HUNGARIAN_TEXT[entity["start"] : entity["end"]], entity["kind"], entity["base"])
        for entity in text_row["entities"]
    ] == [
        ("Kovács Péter", "PER", "Kovács Péter"),
        ("Budapesten", "LOC", "Budapest"),
        ("OTP Bankkal", "ORG", "OTP Bank"),
        ("Budapest", "LOC", "Budapest"),
    ]


def test_missing_model_error_suggests_train_command(newsmill, corpus):
    assert "newsmill train entities FILE --lang sk" in newsmill("entities", "--lang", "sk", corpus).err


def test_spans_are_independent_of_batch():
    find_spans, documents = (
        get_shipped_tagger("hu").find_spans,
        [[HUNGARIAN_TEXT.split()], [], [["A", "Budapest", "Bank", "nyert", "."]]],
    )
    assert find_spans(documents) == [spans for document in documents for spans in find_spans([document])]


def test_inflected_mentions_share_one_key(db):
    add_articles(db, {"https://example.hu/1": Article("Hír", HUNGARIAN_TEXT, "hu")})
    assert execute_sql(db, "SELECT base, count FROM mentions WHERE kind = 'LOC'").all() == [("Budapest", 2)]
    assert find_mention_keys(db, "BUDAPESTRŐL") == ["budapest"]


def test_shipped_czech_model_finds_and_links_names(newsmill, tmp_path):
    text = "Mluvčí České národní banky Jan Kozina jednal v Ostravě. Podle Koziny se Evropská komise mýlí."
    (path := tmp_path / "text").write_text(text)
    entities = json.loads(newsmill("entities", "--lang", "cs", path).out)["entities"]
    assert [(entity["kind"], entity["base"], entity["full_name"]) for entity in entities] == [
        ("ORG", "Česká národní banka", None),
        ("PER", "Jan Kozina", None),
        ("LOC", "Ostrava", None),
        ("PER", "Kozina", "Jan Kozina"),
        ("ORG", "Evropská komise", None),
    ]


def test_surname_selects_every_article_of_person(db):
    texts = [
        ("cs", "Řekl to starosta Jan Kozina. Podle Koziny se nic nestalo."),
        ("cs", "Soud uvěřil starostovi Janu Kozinovi."),
        ("cs", "Podle Koziny se nic nestalo."),
        ("cs", "Řekla to Eva Kozinová."),
        ("hu", HUNGARIAN_TEXT),
    ]
    add_articles(
        db, {f"https://a.example/{index}": Article("", text, language) for index, (language, text) in enumerate(texts)}
    )
    assert execute_sql(db, "SELECT count FROM mentions WHERE key = 'jan kozina' ORDER BY 1 DESC").scalar() == 2
    for name, expected_count in {"Kozina": 3, "KOZINOVI": 3, "Jan Kozina": 2, "Kozinová": 1, "Kovács": 1}.items():
        assert len(search_articles(db, "", SelectionRequest(entities=[name]), 10)) == expected_count, name
    assert find_mention_keys(db, "Péter") == []


def test_imported_model_tags_stored_articles(db, newsmill, corpus):
    add_articles(db, {"https://example.sk/1": Article("Správa", "Včera Jan Novák jednal v Praze.", "sk")})
    assert count_pages(db).pending_count == 0
    assert "sk has no entity model" in "\n".join(describe_corpus(db))
    db.commit()
    assert newsmill("train", "entities", corpus, "--lang", "sk").code == 0
    run_all_stages()
    assert execute_sql(db, "SELECT base FROM mentions ORDER BY 1").scalars().all() == ["Jan Novák", "Praze"]
    assert "no entity model" not in "\n".join(describe_corpus(db))
