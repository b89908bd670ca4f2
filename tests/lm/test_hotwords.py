from collections import Counter

import pytest

from newsmill.lemmas import get_shipped_lemmatiser
from newsmill.lm.hotwords import MAX_PROMPT_BYTES, format_prompt, index_entity_forms, rank_hotwords
from newsmill.records import Entity

DOCUMENTS = [
    "v Praze otevřeli elektrárnu Temelín\nprotože to chtěla EU",
    "elektrárna v Temelínu stojí protože v Praze prší\nmluvčí Novák a #hashtagy",
    "o Temelínu jednala EU a #hashtagy",
]


def rank_in_corpus(other_words, is_selection=True, documents=DOCUMENTS, entity_bases=(), language="cs"):
    word_counts = Counter(" ".join(documents).split()) + Counter(other_words)
    lemmatiser = get_shipped_lemmatiser(language)
    return rank_hotwords(documents, word_counts, dict(entity_bases), language, lemmatiser, is_selection)


def test_rank_hotwords_groups_forms_and_omits_common_and_single_words():
    assert rank_in_corpus({"Praze": 300, "protože": 900, "EU": 1}) == [
        ["Temelínu", "Temelín"],
        ["EU"],
        ["elektrárnu", "elektrárna"],
    ]


def test_rank_hotwords_without_selection_returns_names():
    assert rank_in_corpus({}, is_selection=False) == [["Temelínu", "Temelín"], ["EU"], ["Praze"]]


@pytest.mark.parametrize(
    ("language", "sentence", "expected"),
    [
        ("cs", "děkuji a prosím abychom samozřejmě projednali rozpočet", "rozpočet"),
        ("hu", "köszönöm és szeretném hogy elfogadják a költségvetést", "költségvetést"),
        ("de", "es ist regnerisch", "regnerisch"),
    ],
)
def test_rank_hotwords_omits_verbs_and_function_words(language, sentence, expected):
    assert rank_in_corpus({"a": 900}, documents=[sentence] * 2, language=language) == [[expected]]


def test_rank_hotwords_keeps_entities_whole_and_groups_them_by_base_form():
    documents = ["Česká republika i Ústí_nad_Labem", "z České republiky", "pro Ústí_nad_Labem Jan Novák", "Jan Novák"]
    entity_bases = {
        "Česká": "Česká",
        "Česká republika": "Česká republika",
        "České republiky": "Česká republika",
        "Ústí nad Labem": "Ústí nad Labem",
    }
    assert rank_in_corpus({"a": 900}, documents=documents, entity_bases=entity_bases) == [
        ["Jan Novák"],
        ["Ústí nad Labem"],
        ["Česká republika", "České republiky"],
    ]


def test_index_entity_forms_takes_commonest_base_form():
    tagged_texts = [
        ("u Jana\xa0Koziny", [Entity(2, 13, "PER", base)]) for base in ("Jan Kozina", "Jana Kozina", "Jan Kozina")
    ]
    assert index_entity_forms(tagged_texts) == {"Jana Koziny": "Jan Kozina"}


def test_format_prompt_takes_best_entries_within_limit():
    prompt = format_prompt([[f"Žďár{index}", "Žďáru"] for index in range(100)])
    assert prompt.startswith("Žďár0, Žďár1, ")
    assert MAX_PROMPT_BYTES - 12 < len(prompt.encode()) <= MAX_PROMPT_BYTES
    assert format_prompt([]) == ""
