"""The letter case of exported words."""

from enum import StrEnum


class Case(StrEnum):
    LOWER = "lower"
    UPPER = "upper"
    MIXED = "mixed"  # Names and acronyms keep their capitals.
    ORIGINAL = "original"  # As `MIXED`, and `_` joins multiword units.

    def convert_text(self, text: str) -> str:
        if self is Case.ORIGINAL:
            return text
        text = text.replace("_", " ")
        return text if self is Case.MIXED else text.lower() if self is Case.LOWER else text.upper()
