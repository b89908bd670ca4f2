"""Extractive summaries."""

from collections.abc import Sequence
from heapq import nlargest

from newsmill.summaries.lead import select_lead_sentences
from newsmill.summaries.scores import compute_lexrank_scores, compute_tfidf_scores

_SCORERS = {"tfidf": compute_tfidf_scores, "lexrank": compute_lexrank_scores}


def get_sentence_window(limit: int, method: str) -> int | None:
    """Return the number of leading sentences that `method` reads, or None for all.

    The "news" method would almost never select a sentence beyond this window.
    """
    return 2 * limit + 6 if method == "news" else None


def summarise(sentences: Sequence[Sequence[str]], limit: int = 5, method: str = "news") -> list[int]:
    """Return the sorted indices of at most `limit` summary sentences. Each of `sentences` is a list of lemmas."""
    if method == "news":
        return select_lead_sentences(sentences[: get_sentence_window(limit, method)], limit)
    scores = _SCORERS[method](sentences)
    return sorted(nlargest(limit, range(len(scores)), key=scores.__getitem__))
