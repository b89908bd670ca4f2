import pytest

from newsmill.jobs.corpus.search import search_articles
from newsmill.jobs.export.selection import SelectionRequest
from newsmill.records import Article
from newsmill.store.connection import execute_sql
from newsmill.store.corpus.search_terms import index_words, restore_negation
from tests.support import add_articles, run_all_stages

ARTICLES = [
    Article("Nová vláda", "Ministři jednali o rozpočtu.", "cs", "2024-03-01", keywords=("politika",)),
    Article("Stadion", "Klub se dohodl s vládou na rozpočtu.", "cs", "2024-03-02", keywords=("fotbal",)),
    Article("Derby", "Hosté vyhráli.", "cs", "2024-03-03", keywords=("hokej",)),
]


@pytest.mark.parametrize("max_selective_matches", [0, 4000], ids=["common", "rare"])
def test_search_matches_all_words_in_any_inflection_newest_first(db, monkeypatch, max_selective_matches):
    monkeypatch.setattr("newsmill.store.corpus.search._MAX_SELECTIVE_MATCHES", max_selective_matches)
    add_articles(db, {f"https://listy.example/{index}": article for index, article in enumerate(ARTICLES)})

    def search_titles(text, before=None, **filters):
        return [article.title for article in search_articles(db, text, SelectionRequest(**filters), 10, before)]

    assert search_titles("vlády rozpočtem") == ["Stadion", "Nová vláda"]
    assert search_titles("vlády", topics=["sport"]) == ["Stadion"]
    assert search_titles("", topics=["sport"]) == ["Derby", "Stadion"]
    assert search_titles("vlády", until="2024-03-01") == ["Nová vláda"]
    assert search_titles("vlády hosté") == []
    newest_article = search_articles(db, "", SelectionRequest(), 1)[0]
    assert search_titles("", (newest_article.day, newest_article.page_id)) == ["Stadion", "Nová vláda"]


def test_index_words_replaces_previous_terms(db):
    (page_id,) = add_articles(db, {"https://listy.example/1": ARTICLES[0]}).values()
    for words, expected_matches in ((["senát", "a"], ["senát"]), (["a", "?"], [])):
        index_words(db, "cs", {page_id: zip(words, words, strict=True)})
        assert [
            word for word in ("vláda", "senát") if search_articles(db, word, SelectionRequest(), 10)
        ] == expected_matches


def test_search_matches_dotted_capital_i(db):
    add_articles(db, {"https://listy.example/1": Article("Otřesy", "Město İzmir zasáhly otřesy.", "cs")})
    assert [len(search_articles(db, word, SelectionRequest(), 10)) for word in ("İzmir", "izmir")] == [1, 1]


TEXTS = {
    "nečas": ("cs", "Premiér Petr Nečas odstoupil."),
    "nečasovi": ("cs", "Poslanci Nečasovi nevěří."),
    "čas": ("cs", "Na změnu není čas. Časem se uvidí."),
    "bárta": ("cs", "Ministr Vít Bárta mlčí."),
    "bártovi": ("cs", "Soud uvěřil Vítu Bártovi."),
    "bár": ("hu", "Bár a kormány most dönt, a bár nyitva van."),
    "nebezpečný": ("cs", "Ten úsek je nebezpečný."),
    "bezpečný": ("cs", "Nový most bude bezpečný."),
    "vládou": ("cs", "Odbory jednaly s vládou."),
    "vlády": ("cs", "Návrh vlády o COVID-19 podpořil O'Brien."),
    "byt": ("cs", "Rodina koupila byt u řeky."),
    "být": ("cs", "Řeka musela být čistá."),
    "děti": ("cs", "Malé děti si hrají."),
    "dítě": ("cs", "Šlo o zdraví dítěte."),
    "děje": ("cs", "Nic se tam neděje, ale tady se něco děje."),
    "musil": ("cs", "Řekl to mluvčí Jan Musil."),
}
EXPECTED_MATCHES = {
    "Nečasem": {"nečas", "nečasovi"},
    "čas": {"čas"},
    "Bárta": {"bárta", "bártovi"},
    "bárta": {"bárta", "bártovi"},
    "Barta": {"bárta", "bártovi"},
    "nebezpečných": {"nebezpečný"},
    "bezpečných": {"bezpečný"},
    "nebezpecnych": {"nebezpečný"},
    "vlada": {"vládou", "vlády"},
    "vlady": {"vládou", "vlády"},
    "Vláda": {"vládou", "vlády"},
    "VLÁDA": {"vládou", "vlády"},
    "vla\u0301da": {"vládou", "vlády"},
    "kormany": {"bár"},
    "kormánynak": {"bár"},
    "mostu": {"bezpečný"},
    "most": {"bezpečný", "bár"},
    "byt": {"byt"},
    "reka": {"byt", "být"},
    "děti": {"děti", "dítě"},
    "Musil": {"musil"},
    "muset": {"být"},
    "covid-19": {"vlády"},
    "O'Brien": {"vlády"},
}


def add_texts(db):
    articles = [Article("", text, language) for language, text in TEXTS.values()]
    page_ids = add_articles(db, {f"https://listy.example/{index}": article for index, article in enumerate(articles)})
    keys_by_page = dict(zip(page_ids.values(), TEXTS, strict=True))
    return lambda query: {keys_by_page[hit.page_id] for hit in search_articles(db, query, SelectionRequest(), 20)}


def test_search_matches_related_words_only(db):
    search_keys = add_texts(db)
    assert {query: search_keys(query) for query in EXPECTED_MATCHES} == EXPECTED_MATCHES


def test_search_matches_every_word_as_typed(db):
    search_keys = add_texts(db)
    for key, (_, text) in TEXTS.items():
        for word in (word for word in text.split() if len(word) > 1):
            assert key in search_keys(word) & search_keys(word.lower()), word


def test_layers_of_version_1_are_reindexed_and_tagged(db):
    search_keys = add_texts(db)
    execute_sql(db, "UPDATE search_terms SET terms = '{}'")
    execute_sql(db, "DELETE FROM mentions")
    execute_sql(db, "UPDATE layers SET version = '1' WHERE stage IN ('lemmatise', 'entities')")
    execute_sql(db, "DELETE FROM stage_versions")
    db.commit()
    run_all_stages()
    assert search_keys("Bárta") == {"bárta", "bártovi"}
    assert execute_sql(db, "SELECT count(*) FROM mentions WHERE key = 'vít bárta'").scalar_one() == 2


@pytest.mark.parametrize(
    ("form", "lemma", "expected"),
    [
        ("nebezpečných", "bezpečný", "nebezpečný"),
        ("nebezpečných", "nebezpečný", "nebezpečný"),
        ("nejnebezpečnější", "bezpečný", "nebezpečný"),
        ("nejlepší", "dobrý", "dobrý"),
        ("nejistý", "jistý", "nejistý"),
        ("nejjistější", "jistý", "jistý"),
        ("nejsou", "být", "nebýt"),
        ("nesl", "nést", "nést"),
        ("nenesl", "nést", "nenést"),
        ("Nečasem", "Čas", "Nečas"),
    ],
)
def test_restore_negation(form, lemma, expected):
    assert restore_negation(form, lemma, "cs") == expected
