from collections import Counter

import pytest

from newsmill.export import spool as spool_module
from newsmill.export.spool import ExportItem, encode_lines, open_spool, split_lines
from newsmill.filters.annotations import FilterStatistics


@pytest.fixture(params=[10**6, 100], ids=["one partition", "many partitions"], autouse=True)
def partition_size(request, monkeypatch):
    monkeypatch.setattr(spool_module, "_OCCURRENCES_PER_PARTITION", request.param)


def spool_articles(articles):
    texts = enumerate(map(encode_lines, articles))
    return open_spool(ExportItem(number, f"https://a.cz/{number}", "cs", text, text.upper()) for number, text in texts)


def test_repeated_sentence_is_written_once():
    articles = [
        [f"own {article_index}", "the footer", *["few"] * (article_index < 4), *["refrain"] * 6 * (article_index == 9)]
        for article_index in range(90)
    ]
    with spool_articles([*articles, ["the footer"], []]) as spool:
        items = list(spool.iter_without_repeats(statistics := FilterStatistics()))
    line_counts = Counter(line.decode() for item in items for line in split_lines(item.spoken))
    assert (line_counts["the footer"], line_counts["few"], line_counts["refrain"], line_counts["own 89"]) == (
        1,
        4,
        6,
        1,
    )
    assert (statistics.sentence_counts, statistics.word_counts) == ({"repeats": 90}, {"repeats": 180})
    assert [item.content for item in items] == [item.spoken.upper() for item in items]
    assert [item.spoken for item in items[90:]] == [b"", b""]


def test_assign_splits_keeps_stories_together_and_ignores_boilerplate():
    boilerplate = ["subscribe", "follow us", "share this"]
    articles = [
        [*boilerplate, *(f"{article_index} {sentence_index}" for sentence_index in range(start, start + 6))]
        for start in (0, 3, 6)
        for article_index in range(200)
    ]
    with spool_articles(articles) as spool:
        splits = spool.assign_splits([0.5, 0.25, 0.25]).reshape(3, 200)
    assert (splits == splits[0]).all()
    assert [Counter(splits[0])[split_index] for split_index in range(3)] == pytest.approx([100, 50, 50], abs=15)
