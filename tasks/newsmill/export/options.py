"""The options of an export: its format, compression, split, disabled filters and letter case."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from newsmill.errors import NewsmillError
from newsmill.export.casing import Case
from newsmill.filters.kinds import FilterKind

SPLIT_NAMES = ("train", "dev", "test")
MODEL_FORMAT = "lm"  # In the form of the export DAG, it selects a language model instead of an `ExportFormat`.


class ExportFormat(StrEnum):
    TEXT = "text"
    WRITTEN = "written"
    LEMMAS = "lemmas"
    JSONL = "jsonl"
    PARQUET = "parquet"
    FREQUENCIES = "frequencies"

    @property
    def has_whole_articles(self) -> bool:
        """Whether a file contains whole articles of all languages, rather than one language's filtered sentences."""
        return self in (ExportFormat.JSONL, ExportFormat.PARQUET)


_FILE_NAME_PARTS = {
    ExportFormat.TEXT: ("corpus", "txt"),
    ExportFormat.WRITTEN: ("written", "txt"),
    ExportFormat.LEMMAS: ("lemmas", "txt"),
    ExportFormat.JSONL: ("articles", "jsonl"),
    ExportFormat.PARQUET: ("articles", "parquet"),
    ExportFormat.FREQUENCIES: ("frequencies", "tsv"),
}


@dataclass(frozen=True, slots=True)
class ExportOptions:
    format: ExportFormat = ExportFormat.TEXT
    gzip: bool = False
    split: tuple[float, ...] = ()  # The fractions of train, dev and test.
    keep: tuple[FilterKind, ...] = ()
    case: Case = Case.ORIGINAL

    def __post_init__(self) -> None:
        if self.format.has_whole_articles and self.case is not Case.ORIGINAL:
            raise NewsmillError(
                f"`--case {self.case}` applies to sentences, and `--format {self.format}` has whole articles."
            )

    @classmethod
    def parse(
        cls,
        file_format: str,
        gzip: bool = False,
        split: str | None = None,
        keep: Iterable[str] = (),
        case: str | None = None,
    ) -> ExportOptions:
        return cls(
            _parse_choice(ExportFormat, file_format, "format"),
            gzip,
            _parse_split(split) if split else (),
            parse_filter_kinds(keep),
            parse_case(case) if case else Case.ORIGINAL,
        )

    def get_file_name(self, split_index: int) -> str:
        stem, suffix = _FILE_NAME_PARTS[self.format]
        name = f"{stem}.{SPLIT_NAMES[split_index]}.{suffix}" if self.split else f"{stem}.{suffix}"
        return f"{name}.gz" if self.gzip and self.format is not ExportFormat.PARQUET else name


def _parse_choice[Choice: StrEnum](choices: type[Choice], value: str, option_name: str) -> Choice:
    try:
        return choices(value.strip().lower())
    except ValueError:
        raise NewsmillError(f'Unknown {option_name} "{value}"; expected one of {", ".join(choices)}.') from None


def parse_case(value: str) -> Case:
    return _parse_choice(Case, value, "case")


def parse_filter_kinds(values: Iterable[str]) -> tuple[FilterKind, ...]:
    names = [name for value in values for name in value.lower().replace(",", " ").split()]
    return tuple(
        sorted(FilterKind if "all" in names else {_parse_choice(FilterKind, name, "filter") for name in names})
    )


def _parse_split(value: str) -> tuple[float, ...]:
    parts = re.split(r"[\s,;:/%]+", value.strip(" %"))
    if len(parts) == len(SPLIT_NAMES) and all(re.fullmatch(r"\d*\.?\d+", part) for part in parts):
        shares = list(map(float, parts))
        for total in (1, 100):
            if abs(sum(shares) - total) < 1e-6:
                return tuple(share / total for share in shares)
    raise NewsmillError(f'The split "{value}" must be three percentages that sum to 100, such as 90/5/5.')
