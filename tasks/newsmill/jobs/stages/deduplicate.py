"""Computes each article's MinHash sketch, and links it to its duplicates."""

from collections.abc import Mapping

from msgspec.structs import replace

from newsmill.duplicates.blocks import compute_block_hashes, compute_context
from newsmill.duplicates.shingles import compute_sketch
from newsmill.jobs.duplicates.indexing import index_sketches
from newsmill.jobs.engine.batch import Batch
from newsmill.records import CLEAN, Sketch


def run(batch: Batch) -> list[Sketch]:
    return [
        replace(
            compute_sketch(article.text, batch.language),
            blocks=compute_block_hashes(article.text),
            context=compute_context(article),
        )
        for article in batch.iter_layer(CLEAN)
    ]


def index(batch: Batch, results: Mapping[int, Sketch]) -> None:
    index_sketches(batch.db, results)
