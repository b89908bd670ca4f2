"""Runs the sentence filters and stores their annotations, so that exports only have to apply them."""

from functools import cache

from newsmill.filters.sentence_filter import SentenceFilter
from newsmill.jobs.engine.batch import Batch
from newsmill.jobs.stages.normalise import get_vocabulary
from newsmill.normalise import verbalise_texts
from newsmill.records import CLEAN, SENTENCES, FilterAnnotation, Layer, SpokenSentence

index = None

_SPOKEN_SENTENCES = Layer(SENTENCES.stage, list[SpokenSentence])
_get_filter = cache(SentenceFilter)


def run(batch: Batch) -> list[list[FilterAnnotation]]:
    def verbalise_remainders(texts: list[str]) -> list[str]:
        return verbalise_texts(texts, batch.language, get_vocabulary(batch.resources)) if texts else []

    texts = (article.text for article in batch.iter_layer(CLEAN))
    articles = zip(texts, batch.iter_layer(_SPOKEN_SENTENCES), strict=True)
    return _get_filter(batch.language).annotate_articles(articles, verbalise_remainders)
