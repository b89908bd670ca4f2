from types import SimpleNamespace

import pytest

from newsmill.errors import NewsmillError
from newsmill.topics.assignment import TopicAssigner, lemmatise_texts
from newsmill.topics.classifier.training import train_classifier
from newsmill.topics.examples import Prediction, Text
from newsmill.topics.label_mapping import TreeMappedModel, map_labels_to_tree
from newsmill.topics.taxonomy.tree import Topic, Tree
from tests.topics.synthetic import generate_examples, generate_text

PARENTS = {"sport": None, "hockey": "sport", "tennis": "sport", "golf": "sport", "weather": None, "health": None}
NAMES = {"weather": "počasí", "health": "nemocnice", "tennis": "tenis"}
KEYWORDS = {"golf": ("jamka", "hůl"), "weather": ("déšť", "vítr"), "health": ("lékař", "pacient")}


def build_tree(parents):
    return Tree(
        Topic(key, parent, {"cs": NAMES.get(key, key)}, {"cs": KEYWORDS.get(key, ())})
        for key, parent in parents.items()
    )


TREE = build_tree(PARENTS)


@pytest.fixture(scope="module")
def model_file():
    return train_classifier(generate_examples(["sport hockey", "sport tennis", "sport", "weather"], 15), True).to_file(
        "cs"
    )


def assign_topics(model, subjects, words="", tree=TREE):
    text = generate_text(*subjects.split(), seed=99)
    words = " ".join(TREE.topics[words].get_phrases("cs")) if words else ""
    articles = lemmatise_texts([Text(f"{words} {text.title}", f"{words} " * 5 + text.text)], "cs")
    return {
        assignment.topic: "starter" if assignment.is_starter else "model"
        for assignment in TopicAssigner(tree, "cs", model).assign_topics(articles)[0]
    }


@pytest.mark.parametrize(
    ("subjects", "words", "expected"),
    [
        ("sport hockey", "", {"hockey": "model"}),
        ("weather", "health", {"weather": "model", "health": "starter"}),
        ("sport", "golf", {"sport": "model", "golf": "starter"}),
        ("weather", "golf", {"weather": "model"}),
        ("sport hockey", "weather", {"hockey": "model"}),
    ],
)
def test_starter_assigns_only_topics_unknown_to_model_and_not_excluded(model_file, subjects, words, expected):
    assert assign_topics(TreeMappedModel(map_labels_to_tree(model_file, TREE)), subjects, words) == expected


@pytest.mark.parametrize(("score", "expected"), [(0.6, {"health"}), (0.95, {"health", "weather"})])
def test_assigner_drops_low_confidence_topic_for_out_of_domain_article(model_file, score, expected):
    model = TreeMappedModel(map_labels_to_tree(model_file, TREE))
    model.model = SimpleNamespace(predict=lambda texts: [Prediction(["weather"], [score], 1)])
    assert set(assign_topics(model, "", "health")) == expected


def test_implied_parent_does_not_exclude_other_children(model_file):
    assert (
        assign_topics(
            TreeMappedModel(map_labels_to_tree(model_file, TREE, implied_topics={"sport"})), "weather", "golf"
        )["golf"]
        == "starter"
    )


@pytest.mark.parametrize(
    ("parents", "expected"),
    [
        ({"aaa": None, "added": "sport"} | dict(reversed(PARENTS.items())), {"hockey"}),
        (PARENTS | {"hockey": "health"}, {"hockey"}),
        ({key: parent for key, parent in PARENTS.items() if key != "hockey"}, {"sport"}),
        ({"weather": None}, set()),
    ],
    ids=["added", "moved", "removed", "subtree removed"],
)
def test_label_mapping_is_stable_under_tree_edits(model_file, parents, expected):
    model, tree = TreeMappedModel(map_labels_to_tree(model_file, TREE)), build_tree(parents)
    assert set(assign_topics(model, "sport hockey", tree=tree)) == expected
    assert set(assign_topics(model, "weather", tree=tree)) == {"weather"}


def test_removed_key_is_not_resolved_as_keyword(model_file):
    tree = Tree([Topic("weather", None, {"cs": "počasí"}), Topic("ice", None, {"en": "hockey"})])
    assert TreeMappedModel(map_labels_to_tree(map_labels_to_tree(model_file, TREE), tree)).known_topics == {"weather"}


def test_resolve_topics_drops_former_parent_of_moved_topic(model_file):
    prediction, model = (
        Prediction(["sport", "hockey"], [0.99, 0.6], 2),
        TreeMappedModel(map_labels_to_tree(model_file, TREE)),
    )
    assert model.resolve_topics(prediction, TREE) == {"sport": 0.99, "hockey": 0.6}
    assert model.resolve_topics(prediction, build_tree(PARENTS | {"hockey": "health"})) == {"hockey": 0.6}


@pytest.mark.parametrize(
    ("scores", "assigned_count", "expected"),
    [
        ([0.45, 0.4], 1, {"sport": 0.85}),
        ([0.3, 0.3], 0, {"sport": 0.6}),
        ([0.9, 0.88], 2, {"hockey": 0.9, "tennis": 0.88}),
        ([0.48, 0.15], 1, {"hockey": 0.48}),
        ([0.15, 0.15], 0, {}),
    ],
)
def test_resolve_topics_replaces_tied_siblings_with_parent(scores, assigned_count, expected):
    model = TreeMappedModel(
        map_labels_to_tree(train_classifier(generate_examples(["hockey", "tenis"], 2)).to_file("cs"), TREE)
    )
    assert model.resolve_topics(Prediction(["hockey", "tenis"], scores, assigned_count), TREE) == expected


def test_label_mapping_rejects_model_without_labels_in_tree(model_file):
    with pytest.raises(NewsmillError, match="tree import"):
        map_labels_to_tree(model_file, build_tree({"opera": None}))
