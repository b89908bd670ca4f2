import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.entities.corpora import group_documents, read_tagged_sentences, read_tokens
from newsmill.entities.metrics import evaluate_spans
from newsmill.entities.tags import Span, TaggedSentence, convert_to_bioes, decode_spans, encode_iob2
from newsmill.errors import NewsmillError

CANONICAL_CONLL = "Jan\tB-PER\nNovák\tI-PER\n,\tO\nBrno\tB-LOC\n"
SENTENCE = TaggedSentence(["Jan", "Novák", ",", "Brno"], ["B-PER", "I-PER", "O", "B-LOC"])


@pytest.fixture
def write_corpus(tmp_path):
    def write_text(text):
        (path := tmp_path / "names.conll").write_bytes(text.encode())
        return path

    return write_text


@pytest.mark.parametrize(
    "text",
    [
        CANONICAL_CONLL,
        CANONICAL_CONLL.replace("B-", "I-"),
        CANONICAL_CONLL.replace("\t", " NN "),
        CANONICAL_CONLL.replace("\t", ","),
        CANONICAL_CONLL.replace(",", '","').replace("\t", ","),
        CANONICAL_CONLL.replace("\t", ";"),
        CANONICAL_CONLL.replace("B-PER", "b-per"),
        "\ufeff\n\n# sent_id = 1\n" + CANONICAL_CONLL.replace("\n", "\t\r\n") + " \n",
        '<doc>\n<ne type="P"><ne type="pf">Jan</ne> <ne type="ps">Novák</ne></ne> , '
        '<ne type="A"><ne type="gu">Brno</ne></ne>\n</doc>\n',
    ],
)
def test_read_tagged_sentences_accepts_format_variants(write_corpus, text):
    assert read_tagged_sentences([write_corpus(text)]) == [SENTENCE]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CANONICAL_CONLL + "\n\nPraha\n", "line 7: expected a token, a tab and a tag"),
        (CANONICAL_CONLL + "Praha\tLOC\n", "line 5: 'LOC' is not a tag"),
        ('<doc>\n<ne type="gu">Brno\n</doc>', "line 2: mismatched tag"),
        ("a\tO\n", "has 0 entity classes"),
        ("a\tO\n" * 10_001, "line 1: the sentence exceeds 10,000 tokens"),
    ],
    ids=range(5),
)
def test_read_tagged_sentences_reports_line_and_cause(write_corpus, text, message):
    with pytest.raises(NewsmillError, match=message):
        read_tagged_sentences([write_corpus(text)])


@pytest.mark.parametrize("separator", ",;\t")
def test_read_tagged_sentences_parses_csv_empty_rows_and_quotes(write_corpus, separator):
    text = 'Brno|B-LOC\n""""|O\n|\nJan|B-PER\n'.replace("|", separator)
    assert read_tagged_sentences([write_corpus(text)]) == [
        TaggedSentence(["Brno", '"'], ["B-LOC", "O"]),
        TaggedSentence(["Jan"], ["B-PER"]),
    ]


def test_read_tokens_accepts_spaces_and_hash_sign(write_corpus):
    assert list(read_tokens(write_corpus("#\n10 000\n\nBrno\n"))) == [["#", "10 000"], ["Brno"]]


def test_group_documents_splits_at_docstart():
    assert list(group_documents([["a"], ["b"], ["-DOCSTART-"], ["c"]])) == [(["a"], ["b"]), (["-DOCSTART-"],), (["c"],)]


@given(st.lists(st.sampled_from(["O", "B-PER", "I-PER", "B-LOC", "I-LOC"])))
def test_tagging_schemes_decode_to_same_spans(tags):
    iob2_tags = encode_iob2(decode_spans(tags), len(tags))
    assert decode_spans(convert_to_bioes(iob2_tags)) == decode_spans(iob2_tags) == decode_spans(tags)


def test_partial_entity_counts_at_term_level_only():
    scores = evaluate_spans([[Span(0, 1, "PER"), Span(3, 4, "LOC")]], [SENTENCE])
    assert scores["term"]["PER"][:2] == (1, 0.5)
    assert (scores["phrase"]["PER"].f1, scores["phrase"]["all"].f1) == (0, 0.5)


CONLLU_PLUS_HEADER = "# global.columns = FORM LEMMA UPOS XPOS FEATS CONLL:NER EMMORPH:LEMMA\n"


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
def test_conllu_plus_is_read_by_column_names(write_corpus, line_break):
    rows = "Szegeden\tSzeged\tPROPN\t[/N]\tCase=Sup\tB-LOC\tSzeged\n#\t#\tX\t_\t_\tO\t#\n"
    path = write_corpus(f"{CONLLU_PLUS_HEADER}{rows}\n# sent_id = 2\n{rows}".replace("\n", line_break))
    assert read_tagged_sentences([path]) == [TaggedSentence(["Szegeden", "#"], ["B-LOC", "O"])] * 2
    assert list(read_tokens(path)) == [["Szegeden", "#"]] * 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CONLLU_PLUS_HEADER + "Szeged\tB-LOC\n", "line 2: expected 7 columns, but found 2"),
        ("# global.columns = FORM LEMMA\nSzeged\tSzeged\n", "line 1: global.columns must name"),
    ],
)
def test_malformed_conllu_plus_is_refused(write_corpus, text, message):
    with pytest.raises(NewsmillError, match=message):
        read_tagged_sentences([write_corpus(text)])


def test_cnec_units_and_currencies_are_not_entities(write_corpus):
    text = '<doc>\nv <ne type="gu">Kolíně</ne> 2 <ne type="oe">km</ne> 300 <ne type="om">Kč</ne>\n</doc>\n'
    assert read_tagged_sentences([write_corpus(text)])[0].tags == ["O", "B-LOC", "O", "O", "O", "O"]
