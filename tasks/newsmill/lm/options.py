"""The options of a language model."""

from dataclasses import dataclass
from pathlib import Path

from newsmill.errors import NewsmillError
from newsmill.export.casing import Case

MIN_ORDER, DEFAULT_ORDER, MAX_ORDER = 2, 4, 5


@dataclass(frozen=True, slots=True)
class ModelOptions:
    order: int = DEFAULT_ORDER
    case: Case = Case.LOWER
    max_ngrams: int | None = None
    max_words: int | None = None
    min_count: int | None = None
    vocabulary_path: Path | None = None
    phones: str = "ipa"
    dictionary_path: Path | None = None

    def __post_init__(self) -> None:
        if not MIN_ORDER <= self.order <= MAX_ORDER:
            raise NewsmillError(f"`--order` must be from {MIN_ORDER} to {MAX_ORDER}, not {self.order}.")
        limits = {"--max-ngrams": self.max_ngrams, "--max-words": self.max_words, "--min-count": self.min_count}
        for option, value in limits.items():
            if value is not None and value < 1:
                raise NewsmillError(f"`{option}` must be at least 1, not {value}.")
        if self.vocabulary_path and (self.max_words or self.min_count):
            raise NewsmillError(
                "`--vocabulary` fixes the words, so it cannot be used with `--max-words` or `--min-count`."
            )
