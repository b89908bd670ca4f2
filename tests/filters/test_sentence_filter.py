import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.filters.annotations import FilterStatistics, format_lemma_lines
from newsmill.filters.kinds import FilterKind
from newsmill.filters.sentence_filter import SentenceFilter
from newsmill.normalise import split_sentences
from newsmill.records import FilterAnnotation, Sentence

LEAD = {"cs": "Vláda dnes schválila stavbu mostu.", "hu": "A kormány ma döntött az új hídról."}


def apply_filters(text, language="cs", disabled_filters=()):
    """Return the remaining sentences in written form, and the number of matches of each filter."""
    sentences = [
        Sentence(start, end, tokens, text[start:end] if any(map(str.isalnum, text[start:end])) else "")
        for start, end, tokens in split_sentences(text, language)
    ]
    statistics = FilterStatistics(disabled_filters)
    (annotations,) = SentenceFilter(language).annotate_articles([(text, sentences)], list)
    return list(filter(None, statistics.apply_annotations(sentences, annotations))), dict(statistics.sentence_counts)


@pytest.mark.parametrize(
    ("language", "line", "kind"),
    [
        ("cs", "--------------------", "tables"),
        ("cs", "3. Lhota 19 5 14 41:52 24", "tables"),
        ("cs", "Lhota | 12 bodů | postupuje.", "tables"),
        ("cs", "Lhota - Újezd 3:1 (1:0, 2:1), Bor - Zálesí 0:2.", "tables"),
        ("cs", "Lhota: Novák - Malý, Černý, Veselý, Horák - Král, Pokorný.", "tables"),
        ("cs", "Místo: radnice na náměstí", "tables"),
        ("cs", "18:30 Koncert dechovky na náměstí.", "tables"),
        ("cs", "Sobota 15. srpna od 18.00 – Pouť u kaple, hraje místní kapela.", "tables"),
        ("hu", "Május 3., péntek: koncert lesz a főtéren.", "tables"),
        ("cs", "Nová okna a dveře", "labels"),
        ("cs", "4.", "labels"),
        ("hu", "Ez lett belőle:", "labels"),
        ("cs", "Na snímku je most krátce po povodni.", "captions"),
        ("cs", "Starosta obce (vlevo) přestřihává pásku.", "captions"),
        ("hu", "A polgármester átadja az új hidat 2024. május 3-án.", "captions"),
        ("cs", "Sledujte nás i na Facebooku.", "addresses"),
        ("hu", "Összefoglaló cikkünket itt találja.", "addresses"),
        ("cs", "Zprávu sdílel účet Obec Lhota (@obec_lhota) už ráno.", "addresses"),
        ("cs", "Více se dozvíte na www.lhota.cz.", "addresses"),
        ("cs", "Přihlášky posílejte na starosta@lhota.cz do pátku.", "addresses"),
        ("cs", "Foto: Jana Malá, archiv obce", "credits"),
        ("cs", "Zdroj: Český statistický úřad.", "credits"),
        ("cs", "ČTK", "credits"),
        ("cs", "Foto ČTK.", "credits"),
        ("cs", "Celý návod najdete ZDE.", "addresses"),
        ("hu", "#falu #új híd", "addresses"),
        ("hu", "További képekért kattintson a galériára!", "addresses"),
        ("hu", "MTI Fotó: Kis Anna", "credits"),
        ("cs", "The bridge will be finished by the end of next year, said Jiří Dvořák.", "foreign"),
        ("cs", "Myslím si, že to bolo správne rozhodnutie.", "foreign"),
        ("cs", "Na mieste zasahovali hasiči a záchranári.", "foreign"),
        ("cs", "Podľa ministra je situácia vážna.", "foreign"),
        ("cs", "Teraz musíme počkať na výsledky.", "foreign"),
        ("hu", "Fotó: Kis Anna / MTI", "credits"),
        ("hu", "(MTI)", "credits"),
        ("hu", "A részletek a https://falu.hu/hid oldalon olvashatók.", "addresses"),
        ("hu", "Die Brücke wird erst im nächsten Jahr eröffnet.", "foreign"),
    ],
)
def test_filter_removes_and_counts_non_speech(language, line, kind):
    text = f"{LEAD[language]}\n{line}"
    assert apply_filters(text, language) == ([LEAD[language]], {kind: 1})
    if line[0] != "-":
        assert apply_filters(text, language, list(FilterKind)) == ([LEAD[language], line], {})


@pytest.mark.parametrize(
    ("language", "line"),
    [
        ("cs", "Teploty vystoupí na 5 až 9, na horách na 0 až 2 stupně."),
        ("cs", "Lhota vyhrála 3:1."),
        ("cs", "Napsal to server Lhota.cz."),
        ("cs", "To je ale pravda."),
        ("cs", "Kapela zahraje i skladbu The Long And Winding Road."),
        ("cs", "Jan Malý (ODS) - jak sám říká - kandidovat nebude."),
        ("cs", "Brno - Praha je nejvytíženější trasa v zemi."),
        ("cs", "Co bude s mostem dál, to dnes na radnici nikdo neví"),
        ("cs", "5. května Praha oslaví výročí povstání."),
        ("cs", "iDNES o tom napsal už v pondělí."),
        ("hu", "A polgármester a vita végén ezt mondta:"),
        ("cs", "Zdroj vody vyschl."),
        ("cs", "Je to ale málo frekventovaná trať."),
        ("cs", "Müller vyhrál turnaj za účasti elity."),
        ("cs", "Most zde stál sto let."),
        ("cs", "Měl k tomu jediný zdroj: vlastní paměť."),
        ("hu", "A meccs 3-1 lett."),
    ],
)
def test_filter_keeps_prose(language, line):
    assert apply_filters(f"{LEAD[language]}\n{line}", language) == ([LEAD[language], line], {})


@pytest.mark.parametrize(
    ("language", "dateline"),
    [
        ("cs", "Praha 13. ledna (ČTK) - "),
        ("cs", "Nová Paka (Jičínsko) 5. ledna (zvláštní zpravodaj ČTK) – "),
        ("cs", "Lhota (Mělnicko)/Týnec nad Labem (Kolínsko) 3. ledna (ČTK) - "),
        ("cs", "Ústí nad Labem/Brno - "),
        ("cs", "LONDÝN (Reuters) - "),
        ("hu", "Budapest, 2024. május 3., péntek (MTI) - "),
    ],
)
def test_filter_trims_dateline(language, dateline):
    assert apply_filters(dateline + LEAD[language], language) == ([LEAD[language]], {"datelines": 1})


@pytest.mark.parametrize(
    ("language", "credit"), [("cs", " foto: Deník/Jana Malá"), ("cs", "foto: archiv"), ("hu", "(Fotó: Kis Anna / MTI)")]
)
def test_filter_removes_caption_or_only_its_credit(language, credit):
    caption = LEAD[language] + credit
    assert apply_filters(caption, language)[0] == []
    assert apply_filters(caption, language, [FilterKind.CAPTIONS]) == ([LEAD[language]], {"credits": 1})


def test_filter_removes_continuation_of_interrupted_sentence():
    assert apply_filters(f"{LEAD['hu']}\n" * 3 + "vagy már kapott oltást.", "hu")[1] == {"labels": 1}


@pytest.mark.parametrize("text", ["tak já bych začal", "to je dobře.\ntak já bych začal.\nmáme na to hodinu."])
def test_filter_keeps_transcript_without_capitals(text):
    assert apply_filters(text) == (text.split("\n"), {})


def test_format_lemma_lines_applies_annotations():
    lemmas = [["Brno", "-", "most", "1 000", "."], ["řeka", ".", "foto", ":", "archiv"], ["ČTK"]]
    annotations = [
        FilterAnnotation(0, "datelines", 2, "most tisíc"),
        FilterAnnotation(1, "credits", 0, "řeka", 3),
        FilterAnnotation(2, "credits"),
    ]
    assert format_lemma_lines(lemmas, annotations) == ["most 1_000", "řeka", ""]


def test_filter_removes_consecutive_short_lines_as_table():
    assert apply_filters(f"{LEAD['cs']}\nčeský herec Jan Malý\nmalíř a grafik Petr Král\nbásník Ivo Horák")[1] == {
        "tables": 3
    }


@given(st.lists(st.sampled_from([*"()-–:/@|.\n 1", "Praha", "ČTK", "řekl", "Foto", " - "]), max_size=30).map("".join))
def test_filter_keeps_or_counts_every_sentence(text):
    remaining_sentences, counts = apply_filters(text, disabled_filters=[FilterKind.DATELINES])
    assert len(remaining_sentences) + sum(counts.values()) == len(split_sentences(text, "cs"))
