import json

import pytest

from newsmill.formats.model_file import ModelFile, pack_model
from newsmill.records import Article
from newsmill.store.topics.assignments import read_topics
from newsmill.topics.examples import read_examples
from tests.support import add_articles, run_all_stages
from tests.topics.synthetic import generate_examples, generate_text, generate_words


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture
def labelled_path(tmp_path):
    labelled_examples = generate_examples(["počasí", "sport", "xyz", "počasí sport"], 10)
    return write_jsonl(
        tmp_path / "a.jsonl",
        [example.text._asdict() | {"topics": sorted(example.topics)} for example in labelled_examples],
    )


@pytest.fixture
def model(newsmill, labelled_path, tmp_path):
    assert newsmill("train", "topics", labelled_path, "--lang", "cs", "--out", tmp_path / "m").code == 0
    return tmp_path / "m"


def test_classify_preserves_input_fields(newsmill, model, tmp_path):
    file = write_jsonl(tmp_path / "b.jsonl", [{"id": 7} | generate_text("xyz", seed=99)._asdict()])
    row = json.loads(newsmill("classify", "--model", model, "--explain", file).out)
    assert (row["id"], row["topics"], len(row["ranking"]), len(row["scores"])) == (7, ["xyz"], 3, 3)
    assert row["words"]["xyz"][0] in generate_words("xyz")


def test_train_and_evaluate_reject_predicted_labels(newsmill, model, labelled_path, tmp_path):
    (file := tmp_path / "classified.jsonl").write_text(newsmill("classify", "--model", model, labelled_path).out)
    for command in (("train", "--lang", "cs", "--out", tmp_path / "again"), ("evaluate", "--model", model)):
        result = newsmill(command[0], "topics", file, *command[1:])
        assert (result.code, "model predictions" in result.err) == (1, True)


def test_guessed_field_accepts_same_syntax_as_topics(tmp_path):
    file = write_jsonl(tmp_path / "a.jsonl", [{"text": "a", "topics": ["Počasí", "sport"], "Guessed": "x; POČASÍ"}])
    assert [example.topics for example in read_examples([file])] == [{"sport"}]


def test_labels_are_case_insensitive(newsmill, model, labelled_path, tmp_path):
    rows = list(map(json.loads, labelled_path.read_text().splitlines()))
    upper_case_rows = [row | {"topics": [label.upper() for label in row["topics"]]} for row in rows]
    mixed_case_path, upper_case_path = (
        write_jsonl(tmp_path / "mixed.jsonl", rows + upper_case_rows),
        write_jsonl(tmp_path / "upper.jsonl", upper_case_rows),
    )
    assert {label for example in read_examples([mixed_case_path]) for label in example.topics} == {
        "počasí",
        "sport",
        "xyz",
    }
    assert newsmill("evaluate", "topics", upper_case_path, "--model", model) == newsmill(
        "evaluate", "topics", labelled_path, "--model", model
    )


def test_classify_uses_starter_model_without_model_option(newsmill, tmp_path):
    file = write_jsonl(tmp_path / "b.jsonl", [{"title": "Fotbal", "text": "Fotbalisté hráli fotbal a padl gól. " * 9}])
    row = json.loads(newsmill("classify", "--lang", "cs", file).out)
    assert "football" in row["topics"]
    assert row["ranking"][: len(row["topics"])] == row["topics"]


@pytest.mark.parametrize("kind", ["replaced", "lemma", "summary"])
def test_paper_method_assigns_three_topics(newsmill, labelled_path, tmp_path, kind):
    newsmill(
        "train", "topics", labelled_path, "--lang", "cs", "--method", "paper", "--text", kind, "--out", tmp_path / "p"
    )
    first_row = json.loads(newsmill("classify", "--model", tmp_path / "p", labelled_path).out.splitlines()[0])
    assert (first_row["topics"][0], len(first_row["topics"])) == ("počasí", 3)


def test_evaluate_tests_a_model_or_trains_one(newsmill, model, labelled_path):
    metrics = json.loads(newsmill("evaluate", "topics", labelled_path, "--model", model, "--json").out)
    assert (metrics["articles"], metrics["micro"]["f1"], metrics["topics"]["xyz"]["due"]) == (40, 1, 10)
    lines = newsmill("evaluate", "topics", labelled_path, "--lang", "cs").out.splitlines()
    assert lines[0].startswith("8 articles")
    assert lines[-1].split() == ["xyz", "2", "1.000", "1.000", "1.000"]


def test_evaluate_table_has_five_results_per_size(newsmill, labelled_path):
    arguments = ("evaluate", "topics", labelled_path, "--lang", "cs", "--table", "--sizes", "20,5000")
    assert [
        (collection["size"], len(collection["results"]))
        for collection in json.loads(newsmill(*arguments, "--json").out)
    ] == [
        (20, 5),
        (40, 5),
    ]
    assert "lemma/summary" in newsmill(*arguments).out


@pytest.mark.parametrize("topics", ["sport; počasí", "sport,počasí", [" sport", "poc\u030casí", ""]])
def test_topics_field_accepts_separators_and_nfd(newsmill, model, tmp_path, topics):
    file = write_jsonl(tmp_path / "b.jsonl", [{"text": "x", "Topics": topics}])
    metrics = json.loads(newsmill("evaluate", "topics", file, "--model", model, "--json").out)
    assert {topic for topic, counts in metrics["topics"].items() if counts["due"]} == {"sport", "počasí"}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], 'has "topics"'),
        ([{"text": "x", "labels": ["a"]}], 'has "topics"'),
        ([{"text": "x", "topics": ["a"]}] * 3, "two topics"),
        ([{"text": "x", "topics": ["a"]}, {"text": "x", "topics": {"a": 1}}], "line 2"),
        ([{"text": "x", "topics": list(range(4000))}], "the limit is 3,000"),
    ],
)
def test_invalid_training_data_is_reported_and_keeps_old_model(newsmill, tmp_path, rows, message):
    (tmp_path / "m").write_bytes(old_bytes := pack_model(ModelFile("topics", "cs", {}, {})))
    result = newsmill(
        "train", "topics", write_jsonl(tmp_path / "b.jsonl", rows), "--lang", "cs", "--out", tmp_path / "m"
    )
    assert (result.code, (tmp_path / "m").read_bytes()) == (1, old_bytes)
    assert message in result.err


def test_train_overwrites_only_model_files(newsmill, model, labelled_path):
    original_bytes = labelled_path.read_bytes()
    assert (
        "is not a model file" in newsmill("train", "topics", labelled_path, "--lang", "cs", "--out", labelled_path).err
    )
    assert labelled_path.read_bytes() == original_bytes
    assert newsmill("train", "topics", labelled_path, "--lang", "cs", "--out", model).code == 0


def test_imported_model_labels_map_to_tree(db, newsmill, model):
    page_ids = add_articles(
        db, {f"https://a.example/{label}": Article(*generate_text(label), "cs") for label in ("počasí", "xyz")}
    )
    output = newsmill("models", "import", model).out
    assert "never be assigned: xyz" in output
    assert "recomputes 2 articles" in output
    assert "recomputes 2 articles" in newsmill("models", "import", model).out
    assert [line.split()[:3] for line in newsmill("status").out.splitlines()[1:6:4]] == [
        ["articles", "2", "cs"],
        ["pending", "0"],
    ]
    run_all_stages()
    assert [
        [assignment.topic for assignment in assignments]
        for assignments in read_topics(db, list(page_ids.values())).values()
    ] == [["weather"], []]
    assert "in use" in newsmill("models", "list").out


def test_lemma_model_is_listed_and_rolled_back(db, newsmill, tmp_path):
    add_articles(db, {"https://a.example/1": Article("Most", "Mosty stojí.", "xx")})
    (tmp_path / "a.conllu").write_text("1\tMosty\tmost\t_\t_\t_\t_\t_\t_\t_\n\n" * 3)
    assert newsmill("train", "lemmas", tmp_path / "a.conllu", "--lang", "xx").code == 0
    assert run_all_stages()["lemmatise"] == {"done": 1}
    assert "recomputes 1 " in newsmill("models", "use", "shipped", "--kind", "lemmas", "--lang", "xx").out
    assert newsmill("models", "show", 1).out.splitlines()[1].split()[1::4] == ["lemmas", "imported"]


@pytest.mark.parametrize("arguments", [("use", 99), ("show", 99), ("use", 10**30), ("use", "shipped")])
def test_unknown_model_id_is_reported(db, newsmill, arguments):
    assert "`newsmill models list`" in newsmill("models", *arguments).err
