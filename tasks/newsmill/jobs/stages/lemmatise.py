"""Lemmatises the tokens of each sentence."""

from collections.abc import Mapping
from itertools import chain

from newsmill.jobs.engine.batch import Batch
from newsmill.jobs.engine.resource_cache import ActiveResources
from newsmill.lemmas import Lemmatiser, get_shipped_lemmatiser, lemmatise_articles, load_lemmatiser
from newsmill.normalise import tokenise
from newsmill.records import SENTENCES, Layer, Record
from newsmill.store.corpus.search import list_articles
from newsmill.store.corpus.search_terms import index_words
from newsmill.store.layers import read_layer


class _TokenisedSentence(Record, frozen=True):
    """The leading fields of a stored `Sentence`. Decoding skips the others."""

    start: int
    end: int
    tokens: list[str]


_TOKENISED_SENTENCES = Layer(SENTENCES.stage, list[_TokenisedSentence])


def get_lemmatiser(resources: ActiveResources) -> Lemmatiser:
    return resources.load("lemmas", load_lemmatiser) or get_shipped_lemmatiser(resources.language)


def run(batch: Batch) -> list[list[list[str]]]:
    articles = ([sentence.tokens for sentence in sentences] for sentences in batch.iter_layer(_TOKENISED_SENTENCES))
    return lemmatise_articles(get_lemmatiser(batch.resources), articles)


def index(batch: Batch, results: Mapping[int, list[list[str]]]) -> None:
    """Make the articles searchable by the words and lemmas of their titles and texts."""
    articles = list_articles(batch.db, list(results))
    titles = [tokenise(article.title, batch.language) for article in articles]
    title_lemmas = get_lemmatiser(batch.resources).lemmatise(titles)
    sentences_by_page = read_layer(batch.db, _TOKENISED_SENTENCES, list(results))
    pairs_by_page = {
        article.page_id: zip(
            chain(title, *(sentence.tokens for sentence in sentences_by_page[article.page_id])),
            chain(lemmas, *results[article.page_id]),
            strict=True,
        )
        for article, title, lemmas in zip(articles, titles, title_lemmas, strict=True)
    }
    index_words(batch.db, batch.language, pairs_by_page)
