import hashlib
import json
from itertools import count

import kenlm
import pytest

from newsmill import progress
from newsmill.demo.newspaper import load_stories
from newsmill.errors import NewsmillError
from newsmill.jobs.export.form import export_from_form
from newsmill.local.services import open_airflow
from newsmill.records import Article
from tests.support import add_articles

STORIES = load_stories("cs")
WEATHER_STORIES = [story for story in STORIES if story.tag == "počasí"]
SAMPLE_STORIES = WEATHER_STORIES[:4]


@pytest.fixture
def sample(db, tmp_path):
    """Store the demo newspaper without four stories on the weather, and return a file with those."""
    add_articles(
        db,
        {
            f"https://listy.example{story.path}": Article(
                story.title, "\n".join(story.paragraphs), "cs", f"{2020 + index % 2}-05-03"
            )
            for index, story in enumerate(STORIES)
            if story not in SAMPLE_STORIES
        },
    )
    (path := tmp_path / "sample.txt").write_text(
        "\n".join(line for story in SAMPLE_STORIES for line in story.paragraphs)
    )
    return path


@pytest.fixture
def run(newsmill, tmp_path):
    """A function that runs a command with a new `--out`, and returns that directory and its manifest."""
    serial_numbers = count()

    def run_command(*arguments):
        result = newsmill(*arguments, "--out", directory := tmp_path / f"out{next(serial_numbers)}")
        assert result.code == 0, result.err
        return directory, json.loads((directory / "manifest.json").read_text())

    return run_command


def read_lines(path):
    return path.read_text().splitlines()


def test_lm_writes_adapted_model_that_kenlm_loads(sample, run, newsmill):
    directory, manifest = run("lm", "--like", sample)
    model, words = kenlm.Model(str(directory / "lm.arpa")), read_lines(directory / "words.txt")
    assert (model.order, len(words)) == (4, manifest["words"])
    assert all(word in model and word == word.lower() and "_" not in word for word in words)
    assert {"corpus", "topics", "sample"} < {component["name"] for component in manifest["components"]}
    assert sum(component["weight"] for component in manifest["components"]) == pytest.approx(1, abs=1e-3)
    assert manifest["held_out"]["perplexity_gain"] > 0
    assert {"teploty", "teplota", "meteorologové"} <= set(read_lines(directory / "hotwords.txt")[:20])
    assert 0 < manifest["held_out"]["oov_rate"] < 1
    assert {*manifest["files"], "manifest.json"} == {path.name for path in directory.iterdir()}
    assert manifest["files"]["lm.arpa"]["sha256"] == hashlib.sha256((directory / "lm.arpa").read_bytes()).hexdigest()
    assert newsmill("lm", "--like", sample, "--out", directory).code == 0  # Only an identical result is accepted.
    assert "other content" in newsmill("lm", "--like", sample, "--out", directory, "--order", 3).err


def test_lm_options(sample, run, tmp_path):
    _, manifest = run("lm", "--lang", "cs", "--topic", "počasí", "--order", 3, "--max-words", 300, "--max-ngrams", 500)
    assert [component["name"] for component in manifest["components"]] == ["corpus", "selection"]
    assert manifest["words"] == 300
    assert 400 < sum(manifest["ngrams"].values()) <= 500
    directory, _ = run("lm", "--lang", "cs", "--case", "original", "--min-count", 2)
    frequencies = map(str.split, read_lines(run("export", "--format", "frequencies")[0] / "frequencies.tsv"))
    assert read_lines(directory / "words.txt") == sorted(word for word, frequency in frequencies if int(frequency) >= 2)
    (vocabulary := tmp_path / "words.txt").write_text("sníh\nneznámé\n")
    directory, _ = run("lm", "--lang", "cs", "--case", "upper", "--vocabulary", vocabulary)
    assert read_lines(directory / "words.txt") == ["NEZNÁMÉ", "SNÍH"]


def test_lm_writes_lexicon_with_acronyms_guesses_and_dictionary(db, sample, run, tmp_path):
    text = "Podle ÚSTR přijel trenér Whitaker. Včera přijel i trenér Wycombe a pak zase Wycombe."
    add_articles(db, {"https://a.cz/trener": Article("Trenér", text, "cs")})
    (dictionary := tmp_path / "dictionary.txt").write_text("Whitaker vitekr\n")
    directory, manifest = run("lm", "--lang", "cs", "--phones", "x-sampa", "--dictionary", dictionary)
    lexicon = read_lines(directory / "lexicon.txt")
    assert list(dict.fromkeys(line.split()[0] for line in lexicon)) == read_lines(directory / "words.txt")
    assert {"ústr u: E s t E: E r", "whitaker v I t E k r=", "sníh s J i: x"} <= set(lexicon)
    guessed_words = list(dict.fromkeys(line.split()[0] for line in read_lines(directory / "guesses.txt")))
    assert ("wycombe" in guessed_words, "whitaker" in guessed_words) == (True, False)
    assert manifest["guessed_pronunciations"] == len(guessed_words)
    assert (manifest["options"]["phones"], manifest["options"]["dictionary"]) == ("x-sampa", "dictionary.txt")
    directory, _ = run("lm", "--lang", "cs", "--phones", "x-sampa", "--dictionary", directory / "guesses.txt")
    assert {line.split()[0] for line in read_lines(directory / "guesses.txt")} == {"whitaker"}


def test_lm_writes_hotwords_and_prompt_of_selection(db, sample, run):
    texts = ["Včera zvítězil Kryštof Vrabec v biatlonu.", "Diváci chválili Kryštofa Vrabce, kterého baví biatlon."]
    add_articles(db, {f"https://sport.cz/{index}": Article("Sport", text, "cs") for index, text in enumerate(texts)})
    directory, _ = run("lm", "--lang", "cs", "--source", "sport.cz")
    hotwords = read_lines(directory / "hotwords.txt")
    assert (set(hotwords[:2]), set(hotwords[2:])) == ({"kryštof vrabec", "kryštofa vrabce"}, {"biatlon", "biatlonu"})
    assert (directory / "prompt.txt").read_text().startswith("Kryštof")


def test_lm_takes_whole_names_from_entities_of_articles_and_sample(db, sample, run):
    texts = ["Včera vyhrála Česká republika závod v biatlonu.", "Do České republiky přijeli trenéři ze zahraničí."]
    add_articles(db, {f"https://sport.cz/{index}": Article("Sport", text, "cs") for index, text in enumerate(texts)})
    directory, _ = run("lm", "--lang", "cs", "--source", "sport.cz")
    assert set(read_lines(directory / "hotwords.txt")) == {"česká republika", "české republiky"}
    speech = "Děkuji, o zákonu už jednala Poslanecká sněmovna."
    sample.write_text(f"{speech}\n{sample.read_text()}\n{speech}")
    hotwords = read_lines(run("lm", "--like", sample)[0] / "hotwords.txt")
    assert ("poslanecká sněmovna" in hotwords, "děkuji" in hotwords) == (True, False)


def test_lm_of_language_without_pronunciations_has_no_lexicon(db, run):
    add_articles(db, {"https://a.de/regen": Article("Regen", "Morgen wird es in Berlin regnen.", "de")})
    assert not (run("lm", "--lang", "de")[0] / "lexicon.txt").exists()


def test_export_like_selects_sentences_of_pool(sample, run):
    pool = read_lines(run("export", "--since", "2021")[0] / "corpus.txt")
    directory, manifest = run("export", "--like", sample, "--since", "2021", "--words", 100)
    lines = read_lines(directory / "corpus.txt")
    assert lines == [line for line in pool if line in lines]
    assert 100 <= manifest["ranking"]["selected_words"] < 140
    assert manifest["ranking"]["pool_words"] == len(" ".join(pool).replace("_", " ").split())
    assert manifest["files"]["corpus.txt"]["sentences"] == len(lines)
    lemma_directory, _ = run("export", "--like", sample, "--since", "2021", "--words", 100, "--format", "lemmas")
    assert len(read_lines(lemma_directory / "lemmas.txt")) == len(lines)
    lower_directory, _ = run("export", "--since", "2021", "--case", "lower")
    assert read_lines(lower_directory / "corpus.txt") == [line.lower().replace("_", " ") for line in pool] != pool


def test_export_like_chooses_size_and_whole_articles(sample, run):
    directory, manifest = run("export", "--like", sample, "--format", "jsonl")
    assert manifest["ranking"]["unit"] == "articles"
    assert manifest["ranking"]["perplexity_gain"] > 0
    titles = {json.loads(line)["title"] for line in read_lines(directory / "articles.jsonl")}
    assert titles & {story.title for story in WEATHER_STORIES}
    assert len(titles) < len(STORIES) * 0.7


def test_evaluate_export_cross_validates_selection_by_sample(sample, newsmill):
    report = json.loads(newsmill("evaluate", "export", sample, "--words", 400, "--json").out)
    assert 400 <= report["selection"]["words"] < 440
    assert report["selection"]["unknown"] < report["random"]["unknown"]


def test_invalid_options_write_nothing(sample, newsmill, tmp_path):
    (small_sample := tmp_path / "small.txt").write_text("zítra bude pršet a pozítří napadne sníh")
    (german_sample := tmp_path / "german.txt").write_text("Morgen wird es in Berlin den ganzen Tag regnen.")
    for arguments, expected_message in {
        f"lm --like {german_sample}": "which no article has. Pass --lang",
        f"lm --like {small_sample}": "has 7 usable words, and fitting on a sample needs at least 200. Add 193 more",
        f"export --like {small_sample}": "set the size with `--words N`",
        "lm": "needs `--lang`",
        "lm --lang de": "selection is empty",
        "lm --lang cs --order 6": "from 2 to 5, not 6",
        "lm --lang cs --max-ngrams 10": "must exceed the number of unigrams",
        "lm --lang cs --min-count 9999": "No word reaches",
        "lm --lang cs --max-words 0": "at least 1",
        f"lm --lang cs --vocabulary {sample} --max-words 9": "cannot be used with",
        "lm --lang cs --case title": "expected one of lower",
        "lm --lang cs --phones arpabet": "`--phones` must be",
        "export --words 10": "needs a sample",
        f"export --like {sample} --words 0": "at least 1",
        f"export --like {sample} --topics-of {sample}": "cannot be combined",
        "export --format jsonl --case lower": "has whole articles",
    }.items():
        result = newsmill(*arguments.split(), "--out", tmp_path / "out")
        assert (result.code, expected_message in result.err) == (1, True), result.err
    assert not list(tmp_path.glob("*out*"))


def test_lm_reports_progress_on_standard_error(sample, newsmill, tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "_REPORT_INTERVAL_SECONDS", 0)
    assert "Writing 4-grams: 0%" in newsmill("lm", "--lang", "cs", "--out", tmp_path / "out").err


def test_form_builds_model(sample, home):
    form = {"out": "model", "like": str(sample), "format": "lm", "order": 2, "case": "upper", "phones": "X-SAMPA"}
    assert export_from_form(form, "run")["articles"] == len(STORIES) - len(SAMPLE_STORIES)
    model = kenlm.Model(str(home / "exports/model/lm.arpa"))
    assert (model.order, "SNĚHU" in model) == (2, True)
    assert "SNÍH s J i: x" in read_lines(home / "exports/model/lexicon.txt")
    with pytest.raises(NewsmillError, match="does not use these fields: order"):
        export_from_form(form | {"format": "text"}, "run")


@pytest.mark.slow
def test_export_dag_builds_model_on_real_scheduler(sample, home):
    with open_airflow() as client:
        conf = {"out": "model", "like": str(sample), "format": "lm", "max_words": 200}
        client.wait_for_run(client.trigger_run("newsmill_export", conf), lambda: None)
    assert len(read_lines(home / "exports/model/words.txt")) == 200
