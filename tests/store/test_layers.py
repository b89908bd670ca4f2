from newsmill.records import CLEAN, SENTENCES, Article
from newsmill.store.layers import read_layer
from tests.support import add_articles


def test_read_layer_returns_only_pages_that_have_it(db):
    texts = ["Radnice opraví most.", " ".join(f"Vlak {number} přijel." for number in range(3000))]
    page_ids = list(
        add_articles(db, {f"https://a.example/{len(text)}": Article("", text, "cs") for text in texts}).values()
    )
    articles, sentences = (read_layer(db, layer, [*page_ids, 2**40]) for layer in (CLEAN, SENTENCES))
    assert [articles[page_id].text for page_id in page_ids] == texts
    assert ([len(sentences[page_id]) for page_id in page_ids], 2**40 in sentences) == ([1, 3000], False)
    assert not read_layer(db, CLEAN, [])
