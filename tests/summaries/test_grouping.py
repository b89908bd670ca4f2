import numpy as np
import pytest

from newsmill.summaries import grouping
from newsmill.summaries.grouping import Vectors, cluster_articles, vectorise_articles

FLOOD, MATCH = "povodeň zaplavit Písek řeka Otava", "hokejista Sparta porazit Kometa finále"


def cluster_texts(*texts):
    return cluster_articles(vectorise_articles([text.split()] for text in texts))


def pack_vectors(*vectors):
    terms, weights = zip(*(pair for vector in vectors for pair in vector.items()), strict=True)
    return Vectors([], np.array(terms), np.array(weights), [0, *np.cumsum(list(map(len, vectors)))])


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ([], []),
        (["", "a v na ."], [[0], [1]]),
        ([FLOOD, MATCH, "", f"{FLOOD} hasič", f"{MATCH} branka", FLOOD], [[0, 3, 5], [1, 4], [2]]),
        (["Písek", "Otava", "Písek Otava"], [[0], [1, 2]]),  # A tie favours the later story.
    ],
)
def test_cluster_articles_groups_by_shared_terms(texts, expected):
    assert cluster_texts(*texts) == expected


def test_vectorise_doubles_proper_nouns_and_drops_unique_terms():
    vectors = vectorise_articles([[["Otava", "řeka", "most"]], [["otava", "řeka"]]])
    assert set(vectors[0]) == {"otava", "řeka"}
    assert vectors[0]["otava"] == pytest.approx(vectors[0]["řeka"] * 2**0.5)


def test_story_index_evicts_least_recently_used_story(monkeypatch):
    monkeypatch.setattr(grouping, "_MAX_STORIES_PER_TERM", 2)
    # Term 0 has its highest weight in story 1, which stays a candidate only until it is evicted from the index.
    flood, match, budget, query = {0: 0.1, 1: 1}, {0: 0.9, 2: 1}, {0: 0.1, 3: 1}, {0: 1}
    assert cluster_articles(pack_vectors(flood, match, budget, query)) == [[0], [1, 3], [2]]
    assert cluster_articles(pack_vectors(flood, match, flood, budget, query)) == [[0, 2], [1], [3], [4]]
