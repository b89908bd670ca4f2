"""Splits clean text into sentences and tokens, and converts it to spoken words."""

from collections.abc import Iterator

from newsmill.formats.text_files import batch_by_length
from newsmill.jobs.engine.batch import Batch
from newsmill.jobs.engine.resource_cache import ActiveResources
from newsmill.normalise import CHARACTERS_PER_BATCH, normalise_texts
from newsmill.normalise.vocabulary import Vocabulary, unpack_entries
from newsmill.records import CLEAN, Sentence

index = None


def get_vocabulary(resources: ActiveResources) -> Vocabulary | None:
    return resources.load("vocabulary", lambda data: Vocabulary(unpack_entries(data), resources.language))


def run(batch: Batch) -> Iterator[list[Sentence]]:
    vocabulary = get_vocabulary(batch.resources)
    for texts in batch_by_length((article.text for article in batch.iter_layer(CLEAN)), CHARACTERS_PER_BATCH):
        yield from normalise_texts(texts, batch.language, vocabulary)
