import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsmill.lemmas import MODELS_DIRECTORY, get_shipped_lemmatiser, lemmatiser, read_lemmatiser
from newsmill.lemmas.hashing import hash_tokens
from newsmill.normalise import tokenise

FRAGMENTS = """Vlády se házak 3 2024 IV stb pl e ben www cz . . , - – : / % " ” ) ( @ \xad \u0301 😀"""
LINES = st.lists(st.sampled_from([*FRAGMENTS.split(), "\t", "\xa0", *" " * 12]), max_size=12).map("".join)


def test_hash_tokens_distinguishes_strings_with_equal_bytes():
    assert len(set(hash_tokens(["se", b"se".decode("utf-16-le")]))) == 2


@pytest.mark.parametrize("language", ["cs", "hu", "en"])
@settings(max_examples=200)
@given(lines=st.lists(LINES, max_size=4))
def test_lemmatise_lines_matches_lemmatise(language, lines):
    shipped_lemmatiser = get_shipped_lemmatiser(language)
    expected = shipped_lemmatiser.lemmatise(tokenise(line, language) for line in lines)
    assert shipped_lemmatiser.lemmatise_lines(lines, language).decode().split("\n") == [*map(" ".join, expected), ""]


def test_segment_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(lemmatiser, "MAX_CACHE_ENTRIES", 10)
    czech_lemmatiser = read_lemmatiser(MODELS_DIRECTORY / "cs.model", "cs")
    for comma_count in range(30):
        assert (
            czech_lemmatiser.lemmatise_lines([f"vlády{',' * comma_count}"], "cs")
            == f"vláda{' ,' * comma_count}\n".encode()
        )
        assert czech_lemmatiser._readers["cs"].segment_ids.id_count <= 11
