from newsmill.records import SENTENCES, Article
from newsmill.store.layers import read_layer
from tests.support import add_articles, run_all_stages

ARTICLES = {
    "https://a.example/cs": Article("Titulek", "Máme 2 kola.", "cs"),
    "https://a.example/hu": Article("Cím", "Ez kola.", "hu"),
}


def test_normalise_prints_one_line_per_input_line(newsmill, tmp_path):
    (text := tmp_path / "text.txt").write_text("Máme 2 kola. Jedeme.\n\n***\nKonec\n")
    (table := tmp_path / "words.csv").write_text("kola;bicykly\n")
    assert newsmill("normalise", "--lang", "cs", text).out == "máme dvě kola jedeme\n\n\nkonec\n"
    assert newsmill("normalise", "--lang", "cs", "--vocabulary", table, text).out.startswith("máme dva bicykly")


def test_import_invalidates_only_its_language(db, newsmill, tmp_path):
    page_ids = add_articles(db, ARTICLES)
    (table := tmp_path / "words.csv").write_text("written,spoken\nkola,bicykly\n")
    assert "normalises 1 articles again" in newsmill("vocabulary", "import", table, "--lang", "cs").out
    run_all_stages()
    spoken_texts = [layer[0].spoken for _, layer in sorted(read_layer(db, SENTENCES, list(page_ids.values())).items())]
    assert sorted(spoken_texts) == ["ez kola", "máme dva bicykly"]
    db.commit()
    assert "Nothing is recomputed" in newsmill("vocabulary", "import", table, "--lang", "cs").out


def test_export_import_round_trip_changes_nothing(db, newsmill, tmp_path):
    newsmill("vocabulary", "export", "--lang", "hu", "--out", table := tmp_path / "words.csv")
    assert "muszáj" in table.read_text()
    assert "Nothing is recomputed" in newsmill("vocabulary", "import", table, "--lang", "hu").out


def test_export_overwrites_only_with_force(db, newsmill, tmp_path):
    (table := tmp_path / "words.csv").write_text("kola,bicykly\n")
    assert "--force" in newsmill("vocabulary", "export", "--lang", "cs", "--out", table).err
    assert table.read_text() == "kola,bicykly\n"
    newsmill("vocabulary", "export", "--lang", "cs", "--out", table, "--force")
    assert "výjimka" in table.read_text()


def test_previous_tables_remain_exportable(db, newsmill, tmp_path):
    (table := tmp_path / "words.csv").write_text("kola,bicykly\n")
    assert "1 added, 0 changed, 0 removed" in newsmill("vocabulary", "import", table, "--lang", "cs", "--add").out
    newsmill("vocabulary", "import", table, "--lang", "cs")
    _, starter_row, extended_row, replaced_row, _ = (
        line.split() for line in newsmill("vocabulary", "list").out.splitlines()
    )
    assert ["yes" in row for row in (starter_row, extended_row, replaced_row)] == [False, False, True]
    assert "výjimka" not in newsmill("vocabulary", "export", "--lang", "cs").out
    assert "výjimka" in newsmill("vocabulary", "export", "--lang", "cs", "--table", extended_row[1]).out
    assert "no table" in newsmill("vocabulary", "export", "--lang", "hu", "--table", extended_row[1]).err


def test_status_lists_languages_without_number_grammar(db, newsmill):
    add_articles(db, {**ARTICLES, "https://a.example/en": Article("Title", "We have 2 bikes.", "en")})
    assert "Numbers stay digits in en:" in newsmill("status").out
