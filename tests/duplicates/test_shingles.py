import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.duplicates.shingles import compute_containment, compute_shingles, compute_sketch

LEAD = "Vláda dnes schválila stavbu nového mostu přes Labe u Děčína."
STORY = f"{LEAD} Práce mají začít na jaře příštího roku.\nMost bude stát téměř dvě miliardy korun, řekl ministr."
TEXTS = st.lists(st.sampled_from(["a", "Žába", "žába", "11", "1011", "1101", ",", ".", "\n"]), max_size=40).map(
    " ".join
)


def compute_reference_shingles(text):
    words = re.findall(r"\w+", text.lower())
    return {tuple(words[index : index + 5]) for index in range(max(len(words) - 4, min(len(words), 1)))}


@given(TEXTS, TEXTS)
def test_shingle_hashes_match_reference_sets(text, prefix):
    concatenation = f"{prefix} {text}"
    assert (
        compute_sketch(text, "cs").shingle_count == len(compute_shingles(text)) == len(compute_reference_shingles(text))
    )
    if compute_reference_shingles(text):
        assert compute_containment(compute_shingles(concatenation), compute_shingles(text)) == len(
            compute_reference_shingles(concatenation) & compute_reference_shingles(text)
        ) / len(compute_reference_shingles(concatenation))


@pytest.mark.parametrize("duplicate", [LEAD, STORY.upper(), STORY.removeprefix(LEAD), STORY.replace("\n", " ")])
def test_duplicate_shares_band_with_original(duplicate):
    assert set(compute_sketch(duplicate, "cs").bands) & set(compute_sketch(STORY, "cs").bands)


def test_sketches_of_different_languages_share_no_band():
    assert not set(compute_sketch(STORY, "sk").bands) & set(compute_sketch(STORY, "cs").bands)


@pytest.mark.parametrize("text", ["", "…", "\0 \ud800 🙂"])
def test_sketch_of_text_without_words_has_no_bands(text):
    assert compute_sketch(text, "cs").bands == []


def test_sketch_matches_stored_values():
    sketch = compute_sketch("Vláda 3. ledna schválila nový rozpočet. Opozice ho v únoru odmítla.", "cs")
    assert (sketch.shingle_count, sketch.bands) == (
        7,
        [-7982752501006214701, -7678270237983785044, -2378320021246804658, 6460637562005205675, 8721881473503641682],
    )
