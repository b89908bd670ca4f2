"""The names of the sentence filters."""

from enum import StrEnum


class FilterKind(StrEnum):
    """The kinds of text that are not spoken language. The values are stored in layers and accepted by `--keep`."""

    TABLES = "tables"
    LABELS = "labels"
    CAPTIONS = "captions"
    ADDRESSES = "addresses"
    DATELINES = "datelines"
    CREDITS = "credits"
    FOREIGN = "foreign"
    REPEATS = "repeats"
