from dataclasses import replace

import numpy as np
import pytest

from newsmill.topics.assignment import StarterPredictor, lemmatise_texts
from newsmill.topics.embeddings.model import get_embedder
from newsmill.topics.examples import Text
from newsmill.topics.starter.keywords import DOMESTIC, FOREIGN, KeywordIndex
from newsmill.topics.starter.metadata import PageMetadata
from newsmill.topics.starter.model import get_starter_model
from newsmill.topics.starter.neighbours import CorpusNeighbours
from newsmill.topics.starter.profiles import embed_articles, load_example_texts
from newsmill.topics.taxonomy.tree import Topic, Tree, load_shipped_tree

TREE = load_shipped_tree()
# The language, the title, the text, a topic that must be assigned, and one that must not.
ARTICLES = [
    ("cs", "Vlaky nejezdí", "České dráhy hlásí výluku, nádraží je prázdné.", "railways", "buses"),
    ("hu", "Késnek a vonatok", "A MÁV szerint a pályaudvaron vágányzár van.", "railways", "buses"),
    ("en", "Tennis is back", "Tennis fans love tennis.", "tennis", "football"),
    (
        "cs", "Lille porazilo Nantes a vede francouzskou ligu",
        "Fotbalisté Lille vyhráli ve 20. kole francouzské fotbalové ligy 2:0. Oba góly dal po přestávce útočník David.",
        "foreign-football", "domestic-football",
    ),
    (
        "cs", "Taschlerovi jsou po rytmickém tanci sedmí",
        "Český taneční pár je na mistrovství Evropy v krasobruslení sedmý. Volné tance na ledě se pojedou v sobotu.",
        "skating", "dance",
    ),
    (
        "cs", "Nemocnice v Písku má novou magnetickou rezonanci",
        "Přístroj za třicet milionů korun zkrátí pacientům čekání na vyšetření, řekl ředitel.", "hospitals", "sport",
    ),
    (
        "hu", "Megbukott a francia kormány",
        "A párizsi nemzetgyűlés megvonta a bizalmat a miniszterelnöktől, Macron új kormányfőt keres.",
        "foreign-politics", "domestic-politics",
    ),
]  # fmt: skip


def predict_topics(language, title, text, tree=TREE, pages=()):
    return StarterPredictor(tree, language).predict([Text(title, text)], pages)[0]


@pytest.mark.parametrize(("language", "title", "text", "expected_topic", "confusable_topic"), ARTICLES)
def test_starter_assigns_subtopic_with_ancestors(language, title, text, expected_topic, confusable_topic):
    topics = predict_topics(language, title, text).topics
    assert TREE.expand_with_ancestors([expected_topic]) <= set(topics)
    assert confusable_topic not in topics


@pytest.mark.parametrize(
    ("language", "title", "text"),
    [
        ("cs", "Nic se nestalo", "Postavili si stan a šli spát."),
        ("cs", "Bylo hezky", "Pak přišla žena."),
        ("hu", "A vonatkozó rész", "Természetesen a szektorra vonatkozik."),
        ("de", "Fußball", "Der Stürmer schoss ein Tor."),
        ("cs", "", ""),
        ("cs", "123", "… \ud83d 中文"),
    ],
)
def test_starter_assigns_nothing_without_evidence(language, title, text):
    assert predict_topics(language, title, text).topics == []


def test_scores_do_not_depend_on_batch():
    articles = lemmatise_texts([Text(title, text) for _, title, text, *_ in ARTICLES], "cs")
    model = get_starter_model(TREE, "cs")
    single_scores = np.concatenate([model.score_topics([article]) for article in articles])
    assert np.array_equal(model.score_topics(articles[::-1] * 9)[: len(articles)][::-1], single_scores)


@pytest.mark.parametrize("other_topics", [TREE.topics.values(), [replace(TREE.topics["weather"], key="other")]])
def test_user_topic_works_from_name_and_keywords(other_topics):
    tree = Tree([*other_topics, Topic("mills", None, {"cs": "mlýny"}, {"cs": ("mlynář", "mouka")})])
    text = "Mlynář v obci po letech znovu mele obilí. Mlýn prodává mouku místním pekařům."
    assert "mills" in predict_topics("cs", "Starý mlýn opět mele", text, tree).topics
    assert "mills" not in predict_topics(*ARTICLES[0][:3], tree).topics


@pytest.mark.parametrize(
    "page",
    [
        PageMetadata("https://a.example/sport/hazena/2024/derby-123"),
        PageMetadata("https://hazena.a.example/derby"),
        PageMetadata(section="Házená"),
    ],
)
def test_url_and_section_select_subtopic(page):
    article = ("cs", "Derby rozhodl závěr", "Domácí tým vyhrál zápas o dvě branky a trenér chválil obranu.")
    assert "handball" not in predict_topics(*article).topics
    assert "handball" in predict_topics(*article, pages=[page]).topics


@pytest.mark.parametrize(
    "url", ["https://mobile.a.example/derby", "https://a.example/tisk/derby", "https://a.example/Galerie/derby"]
)
def test_page_format_in_url_is_not_section(url):
    assert PageMetadata(url).list_section_names() == []


@pytest.mark.parametrize(
    ("language", "lemmas", "expected_places"),
    [
        ("cs", ["odsoudit", "odstranit", "individuální", "indikátor", "Indie", "indický"], {"indie", "indický"}),
        ("hu", ["irány", "iránt", "irányít", "iráni"], {"iráni"}),
    ],
)
def test_common_words_are_not_places(language, lemmas, expected_places):
    evidence = KeywordIndex(Tree([TREE.topics["weather"]]), language).collect_evidence([], lemmas)
    assert {term for term, key, _ in evidence if key in (DOMESTIC, FOREIGN)} == expected_places


def test_explanation_names_section():
    text, page = Text("Derby rozhodl závěr", "Domácí tým vyhrál."), PageMetadata(section="Házená")
    assert StarterPredictor(TREE, "cs").explain(text, "handball", page=page)[0] == "Házená"


def test_explanation_has_keyword_phrases_and_similar_words():
    predictor = StarterPredictor(TREE, "cs")
    text = Text("Šli do zoologické zahrady", "Ošetřovatel tam včera krmil žirafy.")
    words = predictor.explain(text, "nature")
    assert words[0] == "zoologický zahrada"
    assert "žirafy" in words
    assert "včera" not in words
    assert "gardening" not in predictor.predict([text])[0].topics


@pytest.mark.parametrize(
    ("language", "phrase", "expected"),
    [
        ("cs", "Pastrňák", "nhl"),
        ("cs", "větrníky", "wind-power"),
        ("hu", "Verstappen", "formula-one"),
        ("cs", "123", None),
    ],
)
def test_find_nearest_topic(language, phrase, expected):
    assert get_starter_model(TREE, language).find_nearest_topic(phrase) == expected


def test_neighbours_share_topics_only_with_similar_articles():
    texts = [Text(*ARTICLES[0][1:3]), Text(*ARTICLES[3][1:3])]
    embeddings = embed_articles(texts, "cs")
    neighbours = CorpusNeighbours(["removed", "a"], embeddings[[0, 0]], np.ones((2, 2), np.float32))
    neighbours = CorpusNeighbours.from_arrays(neighbours.to_arrays(), neighbours.topics).reindex_topics(["a", "added"])
    scores = neighbours.smooth_scores(np.full((2, 2), 0.25, np.float32), embeddings)
    assert scores[0, 0] > 0.5
    assert scores[0, 1] == scores[1, 0] == scores[1, 1] == 0.25


@pytest.mark.parametrize("language", ["cs", "hu"])
def test_every_shipped_topic_has_example_texts(language):
    examples = load_example_texts()[language]
    assert list(examples) == list(TREE.topics)
    assert all(len(texts) == 5 and all(texts) for texts in examples.values())


def test_embeddings_align_languages_and_ignore_case_and_unicode_form():
    embeddings = get_embedder().embed_texts(["lékař", "LE\u0301KAR\u030c!", "orvos", "fotbal", "", "a" * 500])
    assert np.array_equal(embeddings[0], embeddings[1])
    assert embeddings[0] @ embeddings[2] > 0.5 > embeddings[0] @ embeddings[3]
    assert not embeddings[4].any()
