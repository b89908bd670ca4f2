import pytest

from newsmill.entities.hashing import encode_words
from newsmill.entities.lexicon import Column, build_lexicon


@pytest.mark.parametrize(
    ("nominative", "inflected_form"), [("Zdeněk", "Zdeňkovi"), ("Liberec", "Liberci"), ("Amerika", "Americe")]
)
def test_lexicon_matches_czech_stem_alternations(nominative, inflected_form):
    values, _ = build_lexicon("cs", [], use_dictionary=False).match_prefixes(encode_words([nominative, inflected_form]))
    assert values[0, Column.NAME_LIST] == values[1, Column.NAME_LIST] > 0
