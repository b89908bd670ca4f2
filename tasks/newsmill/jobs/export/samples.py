"""A user's sample text, processed with the corpus's active vocabulary and models."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import batched
from pathlib import Path

from sqlalchemy import Connection

from newsmill.errors import NewsmillError
from newsmill.export.samples import choose_topics, read_sample, split_passages
from newsmill.filters.annotations import FilterStatistics
from newsmill.formats.text_files import get_display_name
from newsmill.jobs.engine.in_memory import InMemoryBatch
from newsmill.jobs.engine.resource_cache import ActiveResources
from newsmill.records import CLEAN, ENTITIES, FILTER_ANNOTATIONS, SENTENCES, TOPICS, Article, Entity
from newsmill.store.export.selection import has_language, sample_article_topics
from newsmill.topics.taxonomy.tree import Tree

_LINES_PER_BATCH = 5000


@dataclass(frozen=True, slots=True)
class Sample:
    path: Path
    lines: list[str]
    language: str

    @classmethod
    def read(cls, db: Connection, path: Path, language: str | None) -> Sample:
        from newsmill.languages.identification import identify_language

        lines = read_sample(path)
        if language:
            return cls(path, lines, language)
        if not has_language(db, language := identify_language(" ".join(lines))):
            raise NewsmillError(
                f'{get_display_name(path)} was detected as language "{language}", which no article has. '
                "Pass --lang to override the detection."
            )
        return cls(path, lines, language)

    def _create_batch(self, resources: ActiveResources, texts: Iterable[str]) -> InMemoryBatch:
        return InMemoryBatch.from_layer(resources, CLEAN, [Article("", text, self.language) for text in texts])

    def detect_topics(self, db: Connection, tree: Tree) -> dict[str, float]:
        """Return the sample's dominant topics, each with the share of passages that it is assigned to."""
        batch = self._create_batch(ActiveResources.read(db, self.language), split_passages(self.lines))
        return choose_topics(batch.read_layer(TOPICS), sample_article_topics(db, self.language), tree)

    def find_entities(self, db: Connection) -> list[tuple[str, list[Entity]]]:
        """Return the sample's passages, each with its named entities."""
        passages = split_passages(self.lines)
        batch = self._create_batch(ActiveResources.read(db, self.language), passages)
        return list(zip(passages, batch.read_layer(ENTITIES), strict=True))

    def normalise_sentences(self, db: Connection) -> tuple[list[str], list[str]]:
        """Return the sample's spoken sentences with the export filters applied, and without them."""
        resources = ActiveResources.read(db, self.language)
        filtered_sentences, unfiltered_sentences = list[str](), list[str]()
        for lines in batched(self.lines, _LINES_PER_BATCH):
            # Each line is a separate article, so that a transcript without punctuation is not filtered as a list.
            batch = self._create_batch(resources, lines)
            sentence_lists, annotation_lists = batch.read_layer(SENTENCES), batch.read_layer(FILTER_ANNOTATIONS)
            for sentences, annotations in zip(sentence_lists, annotation_lists, strict=True):
                filtered_sentences += filter(None, FilterStatistics().apply_annotations(sentences, annotations))
                unfiltered_sentences += [sentence.spoken for sentence in sentences]
        return filtered_sentences, unfiltered_sentences
