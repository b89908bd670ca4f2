"""The Hungarian tagger, and the boundary test that uses it."""

from functools import cache

from newsmill.formats.model_file import read_model
from newsmill.languages.resources import get_resource_path
from newsmill.languages.verbalisation import load_first_names
from newsmill.morphology.tagger import MODEL_KIND, Tagger, extract_spelling_features, get_window, split_context


@cache
def get_tagger() -> Tagger:
    return Tagger(read_model(get_resource_path("hu", "morphology.model"), MODEL_KIND), extract_spelling_features)


def permits_ordinal(previous_word: str, text: str) -> bool:
    """Return whether `text` starts with the title of an event, which an ordinal can precede without an article."""
    tokens = split_context(text)
    if len(tokens) < 2 or not previous_word.isalpha() or previous_word.endswith(("száma", "összesen")):
        return False
    is_title = tokens[1].istitle() and tokens[1] not in load_first_names("hu")
    return is_title and get_tagger().tag_part_of_speech(get_window(tokens, 0)) in ("ADJ", "NOUN", "PROPN")
