import json
from itertools import batched

import pytest
from sqlalchemy import select

from newsmill.jobs.corpus.articles import remove_articles
from newsmill.records import Article
from newsmill.store.corpus.counts import count_pages
from newsmill.store.tables import duplicates
from tests.support import add_articles

FOOTER = (
    "Mlýnské listy jsou nezávislý deník, který vzniká díky podpoře čtenářů. Naše redakce sídlí v centru města a každý "
    "den přináší ověřené zprávy z radnice. Nepatříme žádnému politikovi ani velké firmě.\n"
    "Veškerý obsah je chráněn autorským zákonem a jeho další šíření je zakázáno. Vydavatel nenese odpovědnost za "
    "správnost údajů převzatých z tiskových zpráv. Děkujeme všem, kteří nám pomáhají dělat poctivou novinařinu."
)
LEADS = [
    "U Humpolce se ráno srazily dva kamiony a dálnice stojí.",
    "Hasiči v noci likvidovali požár stodoly v Dolní Lhotě.",
    "Nemocnice otevřela po roce oprav nové dětské oddělení s hernou.",
    "Hokejisté porazili v prodloužení svého největšího soupeře z okresu.",
    "Zastupitelé schválili rozpočet, který počítá s opravou mostu přes řeku i se stavbou školky.",
]


def build_articles(leads, host="a.cz", day="2024-01-01"):
    return {
        f"https://{host}/{index}": Article(lead[:20], f"{lead}\n{FOOTER}", "cs", day if index else "2023-01-01")
        for index, lead in enumerate(leads)
    }


@pytest.mark.parametrize("batch_size", [1, 5])
def test_shared_footer_is_no_evidence_of_duplicate(db, batch_size):
    page_ids = {}
    for batch in batched(build_articles(LEADS).items(), batch_size):
        page_ids |= add_articles(db, dict(batch))
    assert count_pages(db).duplicate_count == 0
    remove_articles(db, list(page_ids.values())[2:])
    assert count_pages(db).duplicate_count == 1  # With two articles, the footer is indistinguishable from a story.


def test_copies_with_footer_remain_duplicates(db):
    articles = build_articles(LEADS)
    articles["https://a.cz/print"] = Article("Tisk", f"{LEADS[0]}\n{FOOTER}", "cs")
    articles |= {f"https://b.cz/{index}": Article(f"Verze {index}", "\n".join(LEADS[::-1]), "cs") for index in range(4)}
    page_ids = add_articles(db, articles)
    originals = dict(db.execute(select(duplicates)).all())
    assert len({originals.get(page_ids[url], page_ids[url]) for url in ("https://a.cz/0", "https://a.cz/print")}) == 1
    assert sum(page_id in originals for url, page_id in page_ids.items() if "b.cz" in url) == 3


@pytest.mark.parametrize(("export_format", "file_name"), [("text", "corpus.txt"), ("lemmas", "lemmas.txt")])
def test_export_omits_site_wide_blocks_from_any_selection(db, newsmill, tmp_path, export_format, file_name):
    add_articles(db, build_articles(LEADS))
    for name, options, line_count in (("default", (), 1), ("kept", ("--keep", "repeats"), 7)):
        newsmill("export", "--out", tmp_path / name, "--until", "2023", "--format", export_format, *options)
        assert len((tmp_path / name / file_name).read_text().splitlines()) == line_count


def test_export_omits_site_wide_keywords(db, newsmill, tmp_path):
    urls = [*(f"https://a.cz/{index}" for index in range(10)), "https://b.cz/10"]
    add_articles(
        db,
        {url: Article("", f"Zpráva {index}.", "cs", keywords=("listy", f"k{index}")) for index, url in enumerate(urls)},
    )
    newsmill("export", "--out", tmp_path / "out", "--format", "jsonl")
    rows = map(json.loads, (tmp_path / "out/articles.jsonl").read_text().splitlines())
    assert [row["keywords"] for row in rows] == [*([f"k{index}"] for index in range(10)), ["listy", "k10"]]
