import gzip
import hashlib
import json
import signal
import subprocess
import sys
from itertools import count

import pytest
from pyarrow import parquet

from newsmill.clean.preextracted import read_preextracted_article
from newsmill.errors import NewsmillError
from newsmill.jobs.engine.versions import install_resource
from newsmill.jobs.export import items
from newsmill.jobs.export.form import export_from_form
from newsmill.local.services import open_airflow
from newsmill.records import Article, Entity, Page
from newsmill.store import layers, work_queue
from newsmill.store.connection import connect, execute_sql
from newsmill.store.corpus.mentions import index_mentions
from newsmill.topics.examples import read_examples
from newsmill.topics.taxonomy.tree import Topic, Tree
from tests.support import FETCHED_AT, add_articles

HOCKEY = "Hokejisté vyhráli zápas hokejové extraligy. Brankář chytil puk a hokej bavil diváky."
RAIN = "Zítra bude pršet a meteorologové varují před bouřkami. Počasí se zlepší až v neděli."
TRAIN = "Vlaky budou jezdit podle nového jízdního řádu."
HUNGARIAN = "Budapesten holnap esni fog az eső. A szél estére megerősödik."
ARTICLES = {
    "https://sport.a.cz/hokej": Article("Hokej", f"Brno 3. května (ČTK) - {HOCKEY}\nFoto: ČTK", "cs", "2023-05-03"),
    "https://b.cz/kopie": Article("Kopie", HOCKEY, "cs", "2023-05-04"),
    "https://b.cz/dest": Article("Déšť", RAIN, "cs", "2024-01-01T00:30:00+01:00"),
    "https://ba.cz/vlak": Article("Vlak\u2028", TRAIN, "cs", "2022-12-31"),
    "https://c.hu/eso": Article("Eső", HUNGARIAN, "hu", "2024-06-01"),
}
TOPICS = {"hokej": "hockey", "dest": "weather", "vlak": "transport", "eso": "weather"}
TREE = [
    Topic("sport", None, {"cs": "sport"}),
    Topic("hockey", "sport", {"cs": "hokej"}),
    Topic("weather", None, {"cs": "počasí", "hu": "időjárás"}),
    Topic("transport", None, {"cs": "doprava"}),
]


@pytest.fixture
def page_ids(db):
    install_resource(db, "tree", "", Tree(TREE).dump(), {})
    ids_by_slug = {url.rpartition("/")[2]: page_id for url, page_id in add_articles(db, ARTICLES).items()}
    execute_sql(db, "DELETE FROM model_topics")
    for slug, topic in TOPICS.items():
        values = {"id": ids_by_slug[slug], "topic": topic, "score": 0.7 if slug == "eso" else 0.6}
        execute_sql(db, "INSERT INTO model_topics (page_id, topic, score) VALUES (:id, :topic, :score)", **values)
    entities = {ids_by_slug["eso"]: [Entity(0, 10, "LOC", "Budapest")]}
    layers.save_layers(db, "entities", "1", entities)
    index_mentions(db, entities)
    db.commit()
    return ids_by_slug


@pytest.fixture
def export(newsmill, tmp_path):
    serial_numbers = count()

    def run_export(*options):
        result = newsmill("export", "--out", output_directory := tmp_path / f"out{next(serial_numbers)}", *options)
        assert result.code == 0, result.err
        return output_directory

    return run_export


def read_rows(output_directory):
    return [json.loads(line) for line in (output_directory / "articles.jsonl").read_text().splitlines()]


def read_manifest(output_directory):
    return json.loads((output_directory / "manifest.json").read_text())


def read_files(output_directory):
    return {
        str(path.relative_to(output_directory)): path.read_bytes()
        for path in output_directory.rglob("*")
        if path.is_file()
    }


def test_export_applies_selector_options(page_ids, export):
    for options, expected in {
        "": "vlak hokej dest eso",
        "--lang hu": "eso",
        "--topic sport": "hokej",
        "--topic IDŐJÁRÁS --topic doprava": "vlak dest eso",
        "--topic sport,doprava": "vlak hokej",
        "--exclude sport": "vlak dest eso",
        "--exclude sport --source b.cz": "dest",
        "--exclude weather": "vlak hokej",
        "--source b.cz": "kopie dest",
        "--since 4.5.2023 --until 2023": "kopie",
        "--topic weather --min-score 0.7": "eso",
        "--since 2024 --until 2024-01": "dest",
        "--until 3.5.2023": "vlak hokej",
        "--source https://www.A.cz/": "hokej",
        "--entity budapesten": "eso",
    }.items():
        rows = read_rows(export("--format", "jsonl", *options.split()))
        assert [row["url"].rpartition("/")[2] for row in rows] == expected.split(), options


def test_text_export_separates_languages_and_matches_manifest(page_ids, export):
    bilingual_directory, czech_directory = export(), export("--lang", "cs")
    assert set(read_files(bilingual_directory)) == {"cs/corpus.txt", "hu/corpus.txt", "manifest.json"}
    text = read_files(czech_directory)["corpus.txt"]
    assert text == read_files(bilingual_directory)["cs/corpus.txt"]
    assert text.decode().lower().splitlines() == f"{TRAIN} {HOCKEY} {RAIN}".lower().rstrip(".").split(". ")
    manifest = read_manifest(czech_directory)
    counts = {"articles": 3, "sentences": 5, "words": len(text.split()), "bytes": len(text)}
    assert manifest["files"] == {"corpus.txt": counts | {"sha256": hashlib.sha256(text).hexdigest()}}
    assert manifest["articles_left_out"] == {"duplicates": 1, "pending": 0, "failed": 0}
    assert {kind for kind, filter_counts in manifest["text_left_out"].items() if filter_counts["words"]} == {
        "datelines",
        "credits",
    }
    assert b"Brno" in read_files(export("--lang", "cs", "--keep", "datelines"))["corpus.txt"]


def test_excluded_topic_of_duplicate_excludes_its_original(db, page_ids, export):
    execute_sql(db, "INSERT INTO model_topics (page_id, topic, score) VALUES (:id, 'weather', 1)", id=page_ids["kopie"])
    db.commit()
    assert [row["url"] for row in read_rows(export("--exclude", "weather", "--format", "jsonl"))] == [
        "https://ba.cz/vlak"
    ]


def test_export_formats_are_consistent(page_ids, export):
    articles, text = read_rows(export("--format", "jsonl")), read_files(export("--lang", "cs"))["corpus.txt"]
    assert parquet.read_table(export("--format", "parquet") / "articles.parquet").to_pylist() == articles
    assert "sport" in articles[1]["topics"]
    assert [(topic_score["score"], topic_score["origin"]) for topic_score in articles[1]["topic_scores"]] == [
        (0.6, "model")
    ]
    assert articles[3]["entities"] == [
        {"text": "Budapesten", "base": "Budapest", "full_name": None, "kind": "LOC", "start": 0, "end": 10}
    ]
    assert gzip.decompress(read_files(export("--lang", "cs", "--gzip"))["corpus.txt.gz"]) == text
    frequencies = read_files(export("--lang", "cs", "--format", "frequencies"))["frequencies.tsv"].splitlines()
    assert frequencies[0] == b"a\t2"
    assert sum(int(line.split(b"\t")[1]) for line in frequencies) == len(text.split())
    lemmas = read_files(export("--lang", "cs", "--format", "lemmas"))["lemmas.txt"].decode().lower().splitlines()
    assert (len(lemmas), lemmas[1]) == (5, "hokejista vyhrát zápas hokejový extraliga")
    written = read_files(export("--lang", "cs", "--format", "written"))["written.txt"].decode().splitlines()
    assert (len(written), " ".join(written)) == (5, f"{TRAIN} {HOCKEY} {RAIN}")
    split_files = read_files(export("--lang", "cs", "--split", "34/33/33"))
    parts = [split_files[f"corpus.{split_name}.txt"] for split_name in ("train", "dev", "test")]
    assert sorted(b"".join(parts).splitlines()) == sorted(text.splitlines())


def test_written_format_keeps_digits_and_trims_filtered_tokens(db, export):
    text = "Brno 3. května (ČTK) - Cena vzrostla o 5\xa0%, řekl J. Novák.\nVlak stojí ve stanici Brno (foto: ČTK)"
    add_articles(db, {"https://a.cz/cena": Article("Cena", text, "cs")})
    assert (export("--format", "written", "--keep", "captions") / "written.txt").read_text().splitlines() == [
        "Cena vzrostla o 5 %, řekl J. Novák.",
        "Vlak stojí ve stanici Brno",
    ]
    unfiltered_text = (export("--format", "written", "--keep", "all") / "written.txt").read_text()
    assert unfiltered_text.split() == text.split()


def test_predicted_topics_are_not_reimported_as_labels_or_keywords(db, page_ids, export):
    execute_sql(db, "INSERT INTO corrections (page_id, topics) VALUES (:id, '{transport}')", id=page_ids["vlak"])
    execute_sql(db, "INSERT INTO publisher_topics VALUES (:id, 'sport', 'a.cz', 1)", id=page_ids["hokej"])
    db.commit()
    output_directory = export("--format", "jsonl", "--lang", "cs")
    assert [(row["topics"], row["guessed"]) for row in read_rows(output_directory)] == [
        (["transport"], []),
        (["hockey", "sport"], ["hockey"]),
        (["weather"], ["weather"]),
    ]
    assert [example.topics for example in read_examples([output_directory / "articles.jsonl"])] == [
        {"transport"},
        {"sport"},
    ]
    pages = [
        Page(row["url"], FETCHED_AT, "application/json", json.dumps(row).encode())
        for row in read_rows(output_directory)
    ]
    assert [read_preextracted_article(page).keywords for page in pages] == [("transport",), ("sport",), ()]


def test_export_is_independent_of_insertion_order(new_corpus, export):
    exports = []
    for urls in (list(ARTICLES), list(ARTICLES)[::-1]):
        with connect(new_corpus()) as db:
            for batch in (urls[:1], urls[1:]):
                add_articles(db, {url: ARTICLES[url] for url in batch})
        exports.append(
            [read_files(export(*options)) for options in ([], ["--format", "jsonl", "--gzip", "--split", "60/20/20"])]
        )
    assert exports[0] == exports[1]


def test_export_reads_one_snapshot(db, page_ids, export, monkeypatch):
    expected_files, read_layer = read_files(export()), items.read_layer

    def delete_layers_and_read(*arguments):
        execute_sql(db, "DELETE FROM layers")
        db.commit()
        return read_layer(*arguments)

    monkeypatch.setattr(items, "read_layer", delete_layers_and_read)
    assert read_files(export()) == expected_files


def test_export_reports_unfinished_articles_and_includes_stale_ones(db, page_ids, newsmill, tmp_path):
    layers.delete_layers(db, ["deduplicate"], [page_ids["dest"], page_ids["vlak"]])
    work_queue.enqueue_pages(db, ["deduplicate"], [page_ids["dest"], page_ids["hokej"]])
    work_queue.record_failure(db, "deduplicate", page_ids["vlak"], "a fault")
    db.commit()
    output = newsmill("export", "--out", tmp_path / "out", "--lang", "cs").out
    assert all(part in output for part in (": 1 articles", "processed: 1.", "failed on them: 1.", "vocabulary: 1."))
    assert "still being processed" in newsmill("export", "--out", tmp_path / "none", "--topic", "doprava").err


def test_export_with_invalid_options_writes_nothing(page_ids, newsmill, tmp_path):
    for options, expected_message in {
        "--lang de": "selection is empty",
        "--topic sprot": "did you mean",
        "--source d.cz": "No article is from",
        "--source %": "No article is from",
        "--entity Praha": "No article mentions",
        "--since 2024 --until 2023": "must not be later than",
        "--min-score 50": "between 0 and 1",
        "--format xml": "expected one of",
    }.items():
        result = newsmill("export", "--out", tmp_path / "out", *options.split())
        assert (result.code, expected_message in result.err) == (1, True), result.err
    assert not list(tmp_path.glob("*out*"))


def test_export_to_nonempty_directory_requires_identical_export(page_ids, export, newsmill):
    expected_files = read_files(output_directory := export())
    assert newsmill("export", "--out", output_directory).code == 0
    assert "other content" in newsmill("export", "--out", output_directory, "--lang", "cs").err
    assert read_files(output_directory) == expected_files


KILL_DURING_WRITE_SCRIPT = """
import os, signal
from newsmill import cli
from newsmill.export import writers
writers._FileWriter.write_frequencies = lambda self: (self._sink.close(), os.kill(os.getpid(), signal.SIGKILL))
cli.main()
"""


def test_export_is_atomic_when_killed_and_retry_matches_uninterrupted_run(page_ids, export, newsmill, tmp_path):
    output_directory, staging_directory = tmp_path / "again", tmp_path / ".again.newsmill-partial"
    process = subprocess.run(
        [sys.executable, "-c", KILL_DURING_WRITE_SCRIPT, "export", "--out", output_directory], check=False
    )
    assert (process.returncode, output_directory.exists()) == (-signal.SIGKILL, False)
    assert any(read_files(staging_directory).values())
    assert newsmill("export", "--out", output_directory).code == 0
    assert (read_files(output_directory), staging_directory.exists()) == (read_files(export()), False)


def test_export_topics_of_selects_sample_topic(page_ids, export, tmp_path):
    (sample := tmp_path / "sample.txt").write_text(
        "hokejisté prohráli hokejový zápas extraligy\nhokej se hrál dlouho\n" * 10
    )
    output_directory = export("--topics-of", sample, "--format", "jsonl")
    assert [row["title"] for row in read_rows(output_directory)] == ["Hokej"]
    assert read_manifest(output_directory)["selection"]["language"] == "cs"


@pytest.mark.slow
def test_export_dag_runs_on_real_scheduler(page_ids, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NEWSMILL_EXPORTS", "mine")
    with open_airflow() as client:
        client.wait_for_run(client.trigger_run("newsmill_export", {"out": "rain", "topics": ["počasí"]}), lambda: None)
        with pytest.raises(NewsmillError, match="other content"):
            client.wait_for_run(
                client.trigger_run("newsmill_export", {"out": "rain", "keep": ["tables"]}), lambda: None
            )
    assert set(read_files(tmp_path / "mine/rain")) == {"cs/corpus.txt", "hu/corpus.txt", "manifest.json"}


def test_export_from_form_writes_under_exports_directory(page_ids, home):
    form = dict.fromkeys(["out", "language", "excluded", "min_score", "since", "until", "sources", "entities", "like"])
    form |= {"topics": ["sport", ""], "format": "text", "gzip": False, "split": None, "keep": None}
    assert export_from_form(form, "manual__2024-06-01T10:00")["articles"] == 1
    assert (home / "exports/manual__2024-06-01T10-00/corpus.txt").read_text().lower().startswith("hokejisté")


def test_evaluate_export_holds_out_sample_and_interpolation_lowers_perplexity(page_ids, newsmill, tmp_path):
    (sample := tmp_path / "sample.txt").write_text(
        "hokejisté vyhráli zápas hokejové extraligy\nbrankář chytil puk\n" * 2
    )
    report = json.loads(newsmill("evaluate", "export", sample, "--lang", "cs", "--topic", "sport", "--json").out)
    assert (report["held_out"], report["sample_words"], report["selection"]["words"]) == (1, 16, 7)
    assert report["whole"]["unknown"] == report["selection"]["unknown"] == 5 / 8
    assert report["interpolated"]["perplexity"] < report["whole"]["perplexity"]


def test_evaluate_export_holds_out_sample_regardless_of_line_breaks(page_ids, newsmill, tmp_path):
    for text in (HOCKEY, HOCKEY.replace(" zápas", "\nzápas").replace(" a ", "\na "), HOCKEY.replace(".", "").lower()):
        (sample := tmp_path / "sample.txt").write_text(text)
        report = json.loads(newsmill("evaluate", "export", sample, "--lang", "cs", "--since", "2000", "--json").out)
        assert (report["held_out"], report["whole"]["unknown"]) == (2, pytest.approx(11 / 12)), text


def test_export_topics_of_explains_empty_selection(page_ids, newsmill, tmp_path):
    for text, expected_message in {
        "The weather will be fine tomorrow, and the trains will run.": 'language "en"',
        "Doprava kolabuje, doprava stojí a veřejná doprava nejede.": "sample is about transport",
    }.items():
        (sample := tmp_path / "sample.txt").write_text(text)
        assert (
            expected_message
            in newsmill("export", "--out", tmp_path / "out", "--topics-of", sample, "--since", "2024").err
        )
