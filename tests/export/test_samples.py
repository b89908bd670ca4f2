import pytest

from newsmill.errors import NewsmillError
from newsmill.export.samples import choose_topics, read_sample, split_passages
from newsmill.records import Assignment
from newsmill.topics.taxonomy.tree import Topic, Tree

PARENTS = {"sport": None, "hockey": "sport", "tennis": "sport", "weather": None, "health": None}
TREE = Tree(Topic(key, parent, {}) for key, parent in PARENTS.items())


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ({"hockey": 19, "sport": 1}, {"hockey": 0.95}),
        ({"hockey": 5, "tennis": 5}, {"sport": 1}),
        ({"hockey": 30, "weather": 19, "health": 1}, {"hockey": 0.6, "weather": 0.38}),
        ({"weather": 7, "health": 3}, {"weather": 0.7}),
        ({"health": 4}, {"health": 1}),
        ({"removed": 3}, {}),
    ],
)
def test_choose_topics_selects_narrowest_distinctive_cover(counts, expected):
    assignments = [[Assignment(key, 0.9)] for key, count in counts.items() for _ in range(count)]
    assert choose_topics(assignments, [["health"]] * 7 + [["hockey"], ["weather"], []], TREE) == expected


def test_split_passages_keeps_all_of_small_sample():
    lines = [f"věta číslo {number}" for number in range(500)]
    assert " ".join(split_passages(lines)) == "\n".join(lines)


def test_read_sample_strips_subtitle_markup(tmp_path):
    (path := tmp_path / "a.srt").write_text("1\r\n00:00:01,000 --> 00:00:02,500\r\n<i>Zítra  bude</i> pršet.\r\n\r\n")
    assert read_sample(path) == ["Zítra bude pršet."]


@pytest.mark.parametrize(("text", "message"), [("\n 12 \n", "no words"), ('{"text": "a"}', "not plain text")])
def test_read_sample_rejects_non_text(tmp_path, text, message):
    (path := tmp_path / "a.txt").write_text(text)
    with pytest.raises(NewsmillError, match=message):
        read_sample(path)
