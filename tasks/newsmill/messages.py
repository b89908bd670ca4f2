"""Formatting helpers for command output and error messages."""

from collections.abc import Sequence

_MAX_LISTED_ITEMS = 10
_ZERO_WIDTH_JOINERS = "\u200c\u200d"  # Required by the orthography of some scripts.


def sanitise_terminal_text(text: str) -> str:
    """Return `text` on one line, without control and bidirectional characters, which could manipulate a terminal."""
    return "".join(
        character for character in " ".join(text.split()) if character.isprintable() or character in _ZERO_WIDTH_JOINERS
    ).strip()


def format_truncated_list(items: Sequence[str]) -> str:
    """Join the first ten of `items` with commas, followed by the number of the remaining ones."""
    return ", ".join(items[:_MAX_LISTED_ITEMS]) + (
        f" and {len(items) - _MAX_LISTED_ITEMS:,} more" if len(items) > _MAX_LISTED_ITEMS else ""
    )
