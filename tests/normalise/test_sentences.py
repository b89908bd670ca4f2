import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.normalise import split_sentences, tokenise


@pytest.mark.parametrize(
    ("language", "delimited_text"),
    [
        ("cs", "„Stálo to např. 40 mil. Kč.“|Radní mlčeli."),
        ("cs", "Stálo to 40\xa0mil.|Radní mlčeli."),
        ("cs", "Přišel Ing. J. V. Novák.|Odešel."),
        ("cs", "Bylo to v roce 2019.|Vláda padla."),
        ("cs", "Hrál na 3. Mezinárodním festivalu 1. 7. 2023 v Brně."),
        ("cs", "Vládl Karel IV.|Praha rostla."),
        ("cs", "Pomáhá vitamin C.|Lékaři to vědí."),
        ("cs", "Pořadí: 1. Novák, 2. Dvořák."),
        ("cs", "„Proč?“ ptal se.|Nevím…|Opravdu?!|Ano."),
        ("cs", "Viz www.example.cz/a.html.|Je tam vše."),
        ("cs", '" Jdu domů. "|Pak odešel.|" Dobře. "'),
        ("cs", "Počet obětí stoupl na 140.|Záchranáři dál hledají."),
        ("cs", "Zraněných je přes 50.|Nemocnice hlásí plný stav."),
        ("cs", "Platí nájemné v Praze 5.|Mluvčí útvaru to potvrdil."),
        ("cs", "Začal 25. Letní festival hudby."),
        ("cs", "Děkan 1. Lékařské fakulty odešel."),
        ("cs", "Studuje na 2. LF UK."),
        ("cs", "Přijďte k nám.|Rádi vás uvidíme."),
        ("cs", "Gól dali nám.|Sparta pak vedla."),
        ("cs", "Sejdeme se na nám. Míru a půjdeme."),
        ("cs", "Mluvili o něm.|Petr mlčel."),
        ("cs", "Je to vzácný gen.|Vědci ho našli."),
        ("cs", "Řekl to gen. Pavel."),
        ("cs", "Obžalovaný je Martin V.|Soud ho potrestal."),
        ("cs", "Stalo se to 15. III. 1939 v Praze."),
        ("hu", "Az áldozatok száma 140.|Budapesten gyásznap lesz."),
        ("hu", "Idén 12. Nyári Fesztiválját tartja a város."),
        ("hu", "Nem tudja, hogy min.|Kovács sem tudja."),
        ("hu", "A vásár (2024. május 3. – Pécs) elmaradt."),
        ("hu", "Meghalt II. János Pál.|Dr. Kiss beszélt."),
        ("hu", "Nyert az Alma Kft.|A többi vesztett."),
        ("en", "Mr. Smith left the U.S. on Monday.|He came back."),
    ],
)
def test_split_sentences_finds_boundaries(language, delimited_text):
    text = delimited_text.replace("|", " ")
    assert [text[start:end] for start, end, _ in split_sentences(text, language)] == delimited_text.split("|")


def test_split_sentences_splits_at_line_break():
    assert split_sentences("Titulek\r\n\n  text ", "cs") == [(0, 7, ["Titulek"]), (12, 16, ["text"])]


@pytest.mark.parametrize(("token_limit", "sentence_count"), [(1, 1), (2, 1), (3, 2), (100, 3)])
def test_split_sentences_stops_after_token_limit(token_limit, sentence_count):
    text = "První řádek\nDruhý řádek\nTřetí řádek"
    assert split_sentences(text, "cs", token_limit) == split_sentences(text, "cs")[:sentence_count]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("cs", "Např. 2,5 % česko-polských (25letých).", "Např . 2,5 % česko - polských ( 25letých ) ."),
        ("cs", "ne\xadmoc na a@b.cz a https://b.cz/x?y=1.", "ne\xadmoc na a@b.cz a https://b.cz/x?y=1 ."),
        ("hu", "A Kft.-nél 3. lett 5%-kal, tudja-e?", "A Kft.-nél 3. lett 5%-kal , tudja -e ?"),
        ("hu", "közép- és kelet-európai 2–0-ra 3.", "közép- és kelet-európai 2–0-ra 3 ."),
    ],
)
def test_tokenise_follows_treebank_conventions(language, text, expected):
    assert tokenise(text, language) == expected.split(" ")


@given(st.text('aAž1 .,!?"„“-–()\n\xa0@/'), st.sampled_from(["cs", "hu", "en"]))
def test_tokens_cover_text_in_order(text, language):
    sentences = split_sentences(text, language)
    assert "".join(token for *_, tokens in sentences for token in tokens) == "".join(text.split())
    assert all("".join(text[start:end].split()) == "".join(tokens) for start, end, tokens in sentences)
