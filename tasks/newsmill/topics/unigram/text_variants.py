"""The paper's text variants: "replaced" (spoken form), lemmatised, and the summary of either."""

from collections.abc import Sequence
from itertools import chain

from newsmill.lemmas import get_shipped_lemmatiser, lemmatise_articles
from newsmill.normalise import normalise
from newsmill.summaries import summarise
from newsmill.topics.examples import Text

type Sentences = list[list[str]]


def normalise_texts(texts: Sequence[Text], language: str) -> list[Sentences]:
    """Return each text's sentences as spoken-form words, with the title as the first sentence."""
    articles = (normalise(f"{title}\n{text}", language) for title, text in texts)
    return [[sentence.spoken.split() for sentence in sentences if sentence.spoken] for sentences in articles]


def lemmatise_sentences(articles: Sequence[Sentences], language: str) -> list[Sentences]:
    return lemmatise_articles(get_shipped_lemmatiser(language), articles)


def summarise_articles(articles: Sequence[Sentences]) -> list[Sentences]:
    return [[sentences[index] for index in summarise(sentences, method="tfidf")] for sentences in articles]


def flatten_sentences(articles: Sequence[Sentences]) -> list[list[str]]:
    return [list(chain.from_iterable(sentences)) for sentences in articles]


def extract_terms(texts: Sequence[Text], language: str, variant: str) -> list[list[str]]:
    """Return each text's terms. `variant` is "replaced", "lemma" or "summary"."""
    articles = normalise_texts(texts, language)
    if variant == "lemma":
        return flatten_sentences(lemmatise_sentences(articles, language))
    return flatten_sentences(summarise_articles(articles) if variant == "summary" else articles)
