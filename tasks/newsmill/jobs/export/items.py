"""Conversion of the selected articles' layers to export items."""

from collections.abc import Container, Iterator, Sequence
from itertools import compress

from sqlalchemy import Connection

from newsmill.export.options import ExportFormat, ExportOptions
from newsmill.export.rows import encode_article_row
from newsmill.export.spool import ExportItem, encode_lines
from newsmill.filters.annotations import FilterStatistics, format_lemma_lines, format_written_lines
from newsmill.filters.kinds import FilterKind
from newsmill.jobs.export.site_text import SiteTextResolver, annotate_spans
from newsmill.jobs.topics.active_tree import load_active_tree
from newsmill.records import (
    CLEAN,
    ENTITIES,
    FILTER_ANNOTATIONS,
    LEMMAS,
    SENTENCES,
    SUMMARY,
    FilterAnnotation,
    Layer,
    Sentence,
    SpokenSentence,
)
from newsmill.store.export.selection import SelectedArticle, Selection, select_articles
from newsmill.store.layers import read_layer
from newsmill.store.topics.assignments import read_topics

_SPOKEN_SENTENCES = Layer(SENTENCES.stage, list[SpokenSentence])


class ItemReader:
    def __init__(self, db: Connection, options: ExportOptions) -> None:
        self._db, self.options, self._tree = db, options, load_active_tree(db)
        self.filter_statistics = FilterStatistics(options.keep)
        self._site_text = SiteTextResolver(db)
        self.languages: set[str] = set()

    def iter_items(self, selection: Selection, page_ids: Container[int] | None = None) -> Iterator[ExportItem]:
        """Yield the articles of `selection`, or only those of them in `page_ids`."""
        readers = {
            ExportFormat.JSONL: self._read_article_items,
            ExportFormat.PARQUET: self._read_article_items,
            ExportFormat.WRITTEN: self._read_written_items,
            ExportFormat.LEMMAS: self._read_lemma_items,
        }
        for articles in select_articles(self._db, selection):
            batch = [article for article in articles if page_ids is None or article.page_id in page_ids]
            self.languages.update(language for _, _, language in batch)
            yield from readers.get(self.options.format, self._read_spoken_items)(
                batch, [page_id for page_id, _, _ in batch]
            )

    def _iter_annotated_sentences[S: (Sentence, SpokenSentence)](
        self, layer: Layer[list[S]], batch: list[SelectedArticle], page_ids: list[int]
    ) -> Iterator[tuple[SelectedArticle, list[S], list[FilterAnnotation]]]:
        """Yield each article of `batch` with its sentences in `layer` and the annotations of the enabled filters."""
        disabled_filters = self.filter_statistics.disabled_filters
        sentence_layer = read_layer(self._db, layer, page_ids)
        annotation_layer = read_layer(self._db, FILTER_ANNOTATIONS, page_ids)
        spans = {} if FilterKind.REPEATS in disabled_filters else self._site_text.find_spans(page_ids)
        for article, page_id in zip(batch, page_ids, strict=True):
            sentences = sentence_layer[page_id]
            annotations = [item for item in annotation_layer[page_id] if item.kind not in disabled_filters]
            if page_id in spans:
                annotations += annotate_spans(sentences, spans[page_id], annotations)
            yield article, sentences, annotations

    def _read_spoken_items(self, batch: list[SelectedArticle], page_ids: list[int]) -> Iterator[ExportItem]:
        for article, sentences, annotations in self._iter_annotated_sentences(_SPOKEN_SENTENCES, batch, page_ids):
            spoken_lines = self.filter_statistics.apply_annotations(sentences, annotations)
            yield ExportItem(*article, encode_lines(filter(None, spoken_lines)))

    def _read_lemma_items(self, batch: list[SelectedArticle], page_ids: list[int]) -> Iterator[ExportItem]:
        lemmas = read_layer(self._db, LEMMAS, page_ids)
        for article, sentences, annotations in self._iter_annotated_sentences(_SPOKEN_SENTENCES, batch, page_ids):
            lemma_lines = format_lemma_lines(lemmas[article.page_id], annotations)
            yield self._create_line_item(article, sentences, annotations, lemma_lines)

    def _read_written_items(self, batch: list[SelectedArticle], page_ids: list[int]) -> Iterator[ExportItem]:
        articles = read_layer(self._db, CLEAN, page_ids)
        for article, sentences, annotations in self._iter_annotated_sentences(SENTENCES, batch, page_ids):
            written_lines = format_written_lines(articles[article.page_id].text, sentences, annotations)
            yield self._create_line_item(article, sentences, annotations, written_lines)

    def _create_line_item(
        self,
        article: SelectedArticle,
        sentences: Sequence[Sentence | SpokenSentence],
        annotations: list[FilterAnnotation],
        lines: list[str],
    ) -> ExportItem:
        """Pair `lines` with the filtered spoken sentences, omitting a pair if either is empty."""
        spoken_lines = self.filter_statistics.apply_annotations(sentences, annotations)
        nonempty_mask = list(map(all, zip(spoken_lines, lines, strict=True)))
        spoken, content = (encode_lines(compress(texts, nonempty_mask)) for texts in (spoken_lines, lines))
        return ExportItem(*article, spoken, content)

    def _read_article_items(self, batch: list[SelectedArticle], page_ids: list[int]) -> Iterator[ExportItem]:
        db, scores = self._db, read_topics(self._db, page_ids)
        articles, summaries = read_layer(db, CLEAN, page_ids), read_layer(db, SUMMARY, page_ids)
        sentences, entities = read_layer(db, _SPOKEN_SENTENCES, page_ids), read_layer(db, ENTITIES, page_ids)
        for page_id, url, language in batch:
            article_sentences, article_entities = sentences[page_id], entities.get(page_id, ())
            spoken_text = "\n".join([sentence.spoken for sentence in article_sentences if sentence.spoken])
            json_line = encode_article_row(
                url,
                self._site_text.remove_keywords(articles[page_id], url),
                article_sentences,
                spoken_text,
                summaries[page_id],
                scores[page_id],
                article_entities,
                self._tree,
            )
            yield ExportItem(page_id, url, language, spoken_text.encode() + b"\n" if spoken_text else b"", json_line)
