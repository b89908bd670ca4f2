"""Language-specific rules and data."""

SPOKEN_LANGUAGES = ("cs", "hu")  # Languages with a number grammar. In any other, numbers are not verbalised.
