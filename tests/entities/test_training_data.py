from newsmill.entities.tags import TaggedSentence, decode_spans
from newsmill.entities.training_data import czech

HUNGARIAN_CORPUS = [
    TaggedSentence(["Paul", "Verhoeven", "Plovdiv", "Bosch", "Zorro"], ["B-PER", "I-PER", "B-LOC", "B-ORG", "B-MISC"]),
    TaggedSentence(["Plovdivban", "Szeged"], ["B-LOC", "B-LOC"]),
]


def test_foreign_names_exclude_hungarian_spelling_and_endings():
    assert czech.collect_foreign_names(HUNGARIAN_CORPUS)["LOC"] == ["Plovdiv"]


def test_training_sentences_follow_one_convention(monkeypatch):
    monkeypatch.setattr(czech, "_GENERATED_SENTENCE_COUNT", 1500)
    corpus = [
        TaggedSentence(["dr.", "Novák", "a", "Češi", "Kč"], ["B-PER", "I-PER", "O", "O", "B-MISC"]),
        TaggedSentence(["místní", "škola"], ["B-ORG", "I-ORG"]),
    ]
    first_sentence, *other_sentences = czech.build_training_sentences(corpus, HUNGARIAN_CORPUS)
    assert first_sentence == (["dr", ".", "Novák", "a", "Češi", "Kč"], ["O", "O", "B-PER", "O", "B-PER", "O"])
    assert corpus[1] not in other_sentences
    assert {span.kind for _, tags in other_sentences for span in decode_spans(tags)} == {"PER", "LOC", "ORG"}
    assert not [tokens for tokens, tags in other_sentences if len(tokens) != len(tags) or set(tokens) & set("{}[]|_")]
