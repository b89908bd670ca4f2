"""Selects the sentences of each article's extractive summary."""

from newsmill.jobs.engine.batch import Batch
from newsmill.records import LEMMAS
from newsmill.summaries import summarise

index = None


def run(batch: Batch) -> list[list[int]]:
    return [summarise(lemmas) for lemmas in batch.iter_layer(LEMMAS)]
