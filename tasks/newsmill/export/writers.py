"""Writes articles to the files of an export."""

import gzip
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import ExitStack, closing
from itertools import repeat
from pathlib import Path
from typing import Protocol

from newsmill.export.casing import Case
from newsmill.export.options import ExportFormat, ExportOptions
from newsmill.export.spool import ExportItem, open_spool
from newsmill.filters.annotations import FilterStatistics
from newsmill.filters.kinds import FilterKind

type FileCounts = dict[str, int]


class _Sink(Protocol):
    def write(self, data: bytes, /) -> object: ...
    def close(self) -> None: ...


def _open_sink(path: Path, options: ExportOptions) -> _Sink:
    path.parent.mkdir(exist_ok=True)
    if options.format is ExportFormat.PARQUET:
        from newsmill.export.parquet import ParquetFile

        return ParquetFile(path, options.gzip)
    # mtime=0 makes the output reproducible. A higher compression level would dominate the export time.
    return gzip.GzipFile(path, "wb", compresslevel=1, mtime=0) if options.gzip else path.open("wb", buffering=1 << 16)


class _FileWriter:
    def __init__(self, sink: _Sink, options: ExportOptions) -> None:
        self._sink, self._format, self._case = sink, options.format, options.case
        self._frequencies = Counter[bytes]()
        self.counts = {"articles": 0, "sentences": 0, "words": 0}

    def write_item(self, item: ExportItem) -> None:
        content = item.spoken if item.content is None else item.content
        if self._case is not Case.ORIGINAL:
            content = self._case.convert_text(content.decode()).encode()
        lines = item.spoken if self._format.has_whole_articles else content
        self.counts["articles"] += 1
        self.counts["sentences"] += (sentence_count := lines.count(b"\n"))
        self.counts["words"] += lines.count(b" ") + sentence_count
        if self._format is ExportFormat.FREQUENCIES:
            self._frequencies.update(content.split())
        else:
            self._sink.write(content)

    def write_frequencies(self) -> None:
        words_by_count: defaultdict[int, list[bytes]] = defaultdict(list)
        for word, count in self._frequencies.items():
            words_by_count[count].append(word)
        for count in sorted(words_by_count, reverse=True):
            self._sink.write((b"\t%d\n" % count).join([*sorted(words_by_count[count]), b""]))


def write_files(
    items: Iterable[ExportItem], statistics: FilterStatistics, directory: Path, options: ExportOptions
) -> dict[str, FileCounts]:
    """Write `items` to `directory`, and return the counts by file name.

    Sentence formats get one subdirectory per language if there are several languages.
    """
    if options.format.has_whole_articles and not options.split:  # Articles are independent, so no spool is needed.
        return _write_items(
            zip(repeat(options.get_file_name(0)), items), [options.get_file_name(0)], directory, options
        )
    with open_spool(items, directory) as spool:
        has_language_directories = len(spool.languages) > 1 and not options.format.has_whole_articles
        file_names = {
            (language, split_index): f"{language}/{options.get_file_name(split_index)}"
            if has_language_directories
            else options.get_file_name(split_index)
            for language in spool.languages
            for split_index, fraction in enumerate(options.split or [1])
            if fraction
        }
        split_indices = iter(spool.assign_splits(options.split) if options.split else repeat(0))
        filtered_items = (
            spool
            if options.format.has_whole_articles or FilterKind.REPEATS in options.keep
            else spool.iter_without_repeats(statistics)
        )
        return _write_items(
            ((file_names[item.language, next(split_indices)], item) for item in filtered_items),
            file_names.values(),
            directory,
            options,
        )


def _write_items(
    routed_items: Iterable[tuple[str, ExportItem]], file_names: Iterable[str], directory: Path, options: ExportOptions
) -> dict[str, FileCounts]:
    with ExitStack() as stack:
        writers = {
            file_name: _FileWriter(stack.enter_context(closing(_open_sink(directory / file_name, options))), options)
            for file_name in sorted(set(file_names))
        }
        for file_name, item in routed_items:
            writers[file_name].write_item(item)
        for writer in writers.values():
            writer.write_frequencies()
    return {file_name: writer.counts for file_name, writer in writers.items()}
