"""Summarises plain texts by running the sentence splitting, lemmatisation and summary steps in one call."""

from collections.abc import Sequence

from newsmill.lemmas import get_shipped_lemmatiser, lemmatise_articles
from newsmill.normalise import split_sentences
from newsmill.summaries import get_sentence_window, summarise


def summarise_texts(texts: Sequence[str], language: str, limit: int = 5, method: str = "news") -> list[list[str]]:
    """Return the summary sentences of each text, verbatim."""
    split_texts = [split_sentences(text, language)[: get_sentence_window(limit, method)] for text in texts]
    tokens = [[tokens for _, _, tokens in sentences] for sentences in split_texts]
    article_lemmas = lemmatise_articles(get_shipped_lemmatiser(language), tokens)
    return [
        [text[sentences[index][0] : sentences[index][1]] for index in summarise(lemmas, limit, method)]
        for text, sentences, lemmas in zip(texts, split_texts, article_lemmas, strict=True)
    ]
