import random
import unicodedata
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.demo.newspaper import load_stories
from newsmill.errors import NewsmillError
from newsmill.formats.model_file import pack_model, unpack_model
from newsmill.topics.classifier.calibration import Calibration
from newsmill.topics.classifier.features import Vocabulary, count_features
from newsmill.topics.classifier.sparse import Postings, Vectors, Weights
from newsmill.topics.classifier.training import train_classifier
from newsmill.topics.examples import Example, Text
from newsmill.topics.metrics import evaluate_model
from newsmill.topics.models import restore_model
from tests.topics.synthetic import generate_examples, generate_text, generate_words

TOPIC_SETS = ["rain", "ski", "tax", "rain ski", "rain ski tax bus"]


@pytest.fixture(scope="module")
def model():
    return train_classifier(generate_examples(TOPIC_SETS, 25))


@pytest.mark.parametrize("topic_set", TOPIC_SETS)
def test_predict_assigns_all_matching_topics(model, topic_set):
    [prediction] = model.predict([generate_text(*topic_set.split(), seed=99)])
    assert set(prediction.topics) == set(topic_set.split())
    assert prediction.scores == sorted(prediction.scores, reverse=True)


def test_predict_returns_calibrated_probabilities():
    """Every third `ski` article is also labelled `rain`, with no signal in its text."""
    noisy_examples = [
        example._replace(topics=example.topics | {"rain"}) if index % 9 == 0 else example
        for index, example in enumerate(generate_examples(["ski", "rain", "tax"], 240))
    ]
    predictions = train_classifier(noisy_examples).predict(
        [example.text for example in generate_examples(["ski"], 100, first_seed=1000)]
    )
    assert np.mean(
        [prediction.scores[prediction.ranking.index("rain")] for prediction in predictions]
    ) == pytest.approx(1 / 3, abs=0.1)


def test_explain_returns_topic_words(model):
    text = generate_text("rain", "ski", seed=99)
    for topic in ("rain", "ski"):
        assert set(model.explain(text, topic, limit=4)) <= set(generate_words(topic))
        assert len(model.explain(text, topic, limit=4)) == 4


@pytest.mark.parametrize("text", ["", " \n", "…", "\ud800", "zzzz qqqq"])
def test_predict_assigns_no_topic_without_known_words(model, text):
    assert model.predict([Text("", text)])[0].topics == []
    assert model.explain(Text("", text), "rain") == []


def test_predict_is_invariant_to_batching_and_serialisation(model):
    texts = [example.text for example in generate_examples(TOPIC_SETS, 8, first_seed=50)]
    restored_model = restore_model(unpack_model(pack_model(model.to_file("cs"))))
    assert (
        [restored_model.predict([text])[0] for text in texts]
        == model.predict(texts)
        == model.predict(texts[::-1])[::-1]
    )


def test_training_is_deterministic(model):
    assert pack_model(train_classifier(generate_examples(TOPIC_SETS, 25)).to_file("cs")) == pack_model(
        model.to_file("cs")
    )


def test_training_handles_multiple_blocks_and_sorted_input():
    topics = [f"topic{index}" for index in range(70)]
    classifier = train_classifier(sorted(generate_examples(topics, 5), key=lambda example: min(example.topics)))
    assert [
        prediction.topics for prediction in classifier.predict([generate_text(topic, seed=9) for topic in topics])
    ] == [[topic] for topic in topics]


@pytest.mark.parametrize("language", ["cs", "hu"])
def test_training_succeeds_with_ten_examples_per_topic(language):
    articles = [(Text(story.title, "\n".join(story.paragraphs)), story.tag) for story in load_stories(language)]
    classifier = train_classifier(
        [Example(text, frozenset([tag])) for text, tag in articles if tag], is_open_ended=True
    )
    predictions = classifier.predict([text for text, tag in articles if not tag])
    # Each topic has twelve consecutive stories, and the first is tagged.
    assert [prediction.topics for prediction in predictions] == [
        [articles[index // 12 * 12][1]] for index, article in enumerate(articles) if not article[1]
    ]


def test_open_ended_model_rejects_out_of_domain_articles():
    classifier = train_classifier(generate_examples(["rain", "ski", "tax", "bus"], 15), is_open_ended=True)
    assert [
        prediction.topics
        for prediction in classifier.predict([generate_text("opera", seed=seed) for seed in range(20)])
    ] == [[]] * 20


def test_training_accepts_empty_vocabulary():
    classifier = train_classifier([Example(Text("", "ab"), frozenset("x")), Example(Text("", "cd"), frozenset("y"))])
    assert classifier.predict([Text("", "ab")])[0].topics == []


@pytest.mark.parametrize("name", ["linear_sizes", "linear_targets", "neighbour_labels", "together", "idf"])
def test_restore_model_rejects_inconsistent_arrays(model, name):
    model_file = model.to_file("cs")
    with pytest.raises(NewsmillError, match="corrupt"):
        restore_model(replace(model_file, arrays={**model_file.arrays, name: model_file.arrays[name][:-3]}))


def count_text_features(text):
    counts = count_features([text])
    return dict(zip(counts.keys.tolist(), counts.frequencies.tolist(), strict=True))


@pytest.mark.parametrize(
    "spelling",
    [
        "PŘÍLIŠ ŽLUŤOUČKÝ KŰŇ",
        "prilis zlutoucky kun",
        "pří\xadliš\xa0žluťoučký, kůň!",
        unicodedata.normalize("NFD", "příliš žluťoučký kůň"),
    ],
)
def test_features_ignore_case_accents_and_punctuation(spelling):
    assert count_text_features(Text("", spelling)) == count_text_features(Text("", "příliš žluťoučký kůň"))


@given(st.lists(st.builds(Text, st.text(max_size=20), st.text(max_size=60)), min_size=1, max_size=6))
def test_vectorise_returns_unit_vectors_for_any_batch(texts):
    vocabulary = Vocabulary.fit([count_features(texts * 3)])
    vectors = vocabulary.vectorise([count_features(texts)])
    for row, text in enumerate(texts):
        columns, values = vectors.get_row(row)
        assert sorted(vocabulary.keys[columns].tolist()) == sorted(count_text_features(text))
        assert np.linalg.norm(values) == pytest.approx(min(len(values), 1), abs=1e-5)


def test_maximum_feature_count_fits_hash_table():
    words = " ".join(chr(0x4E00 + index) for index in range(20_000))
    assert 9_000 < len(count_text_features(Text(words, words))) < 1 << 15


def test_weights_multiply_matches_dense_product():
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(50, 70)) * (rng.random((50, 70)) < rng.random((50, 1)))
    weights = Weights(Postings.from_triplets(*np.nonzero(matrix), matrix[matrix != 0], 50), 70)
    values = rng.random(50, np.float32)
    vectors = Vectors(np.array([0, 50]), np.arange(50, dtype=np.uint32), values)
    assert weights.multiply(vectors, vectors.get_row_indices())[0] == pytest.approx(values @ matrix, abs=1e-2)


def test_classifier_assigns_topics_that_half_of_their_articles_lack():
    rng, subjects = random.Random(0), [f"topic{index} topic{(index + 1) % 6} topic{index + 6}" for index in range(6)]
    examples = [
        example._replace(topics=frozenset(topic for topic in sorted(example.topics) if rng.random() < 0.5))
        for example in generate_examples(subjects, 40)
    ]
    classifier = train_classifier(example for example in examples if example.topics)
    assert 0.5 <= classifier.calibration.label_rate < 0.8
    assert evaluate_model(classifier, generate_examples(subjects, 10, first_seed=100)).micro.f1 > 0.9


def test_calibration_keeps_scores_of_complete_labels():
    probabilities = np.random.default_rng(0).beta(0.1, 0.4, (500, 16))
    assert Calibration.fit(probabilities, probabilities > 0.5) == Calibration()


def test_classifier_uses_starter_scores_for_text_without_evidence():
    examples = [
        Example(generate_text(seed=seed), frozenset([topic]), {topic: 0.9}) for seed, topic in enumerate("ab" * 60)
    ]
    predictions = train_classifier(examples).predict([generate_text(seed=999)] * 2, [{"a": 0.9}, {"b": 0.9}])
    assert [prediction.topics for prediction in predictions] == [["a"], ["b"]]
