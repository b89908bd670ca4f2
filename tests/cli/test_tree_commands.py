from newsmill.records import Article
from tests.support import add_articles


def test_suggested_keyword_can_be_imported_as_topic(db, newsmill, tmp_path):
    tags = [("Noviny.cz", "Nohejbal", "tenis")] * 2 + [("Noviny.cz", "nohejbal")] + [("Noviny.cz",)] * 3
    articles = [Article("Nic", f"Text {index}.", "cs", keywords=keywords) for index, keywords in enumerate(tags)]
    add_articles(db, {f"https://a.example/{index}": article for index, article in enumerate(articles)})
    assert newsmill("tree", "suggest").out.split()[5:] == ["3", "cs", "team-sports", "Nohejbal"]

    path = tmp_path / "tree.csv"
    newsmill("tree", "export", path)
    assert "already uses" in newsmill("tree", "import", path).out
    with path.open("a", encoding="utf-8") as file:
        file.write("futnet,sport,,futnet,nohejbal\n")
    assert "--force" in newsmill("tree", "export", path).err
    assert "Added: futnet." in newsmill("tree", "import", path).out

    assert newsmill("tree", "show", "nohejbal", "--lang", "cs").out == "Under sport\nfutnet: nohejbal (3)\n"
    assert len(newsmill("tree", "show", "--depth", "1").out.splitlines()) == 32
    assert "No repeated keyword" in newsmill("tree", "suggest").out


def test_invalid_tree_file_keeps_active_tree(db, newsmill, tmp_path):
    (tmp_path / "tree.csv").write_text("key,parent\nsolar,energy\n")
    result = newsmill("tree", "import", tmp_path / "tree.csv")
    assert (result.code, "line 2" in result.err) == (1, True)
    assert "weather" in newsmill("tree", "show").out
