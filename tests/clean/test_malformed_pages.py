import json

import pytest

from newsmill.clean import clean
from newsmill.languages.dates import parse_date
from newsmill.records import Page, Rejected
from tests.clean.test_clean import ARTICLE_HTML, TEXT, build_page, render_paragraphs
from tests.support import FETCHED_AT

PRIVACY_NOTICE = "Podrobnosti o ochraně osobních údajů najdete v podmínkách, kde lze nastavení soukromí také změnit."
WALLS = {
    "consent wall": [
        ["Abychom vám mohli nabízet obsah zdarma, potřebujeme váš souhlas s využitím cookies.", PRIVACY_NOTICE],
        ["Tento web používá k poskytování služeb a k analýze návštěvnosti soubory cookie.", PRIVACY_NOTICE],
        [
            "Ez az oldal sütiket használ a felhasználói élmény javítása érdekében, amihez Ön hozzájárul.",
            "További részleteket az adatkezelési tájékoztatóban olvashat, ahol a beállításait is módosíthatja.",
        ],
    ],
    "error page": [
        [
            "Omlouváme se, ale požadovaná stránka nebyla nalezena. Mohla být přesunuta nebo smazána.",
            "Zkuste prosím použít vyhledávání nebo přejděte na úvodní stránku našeho webu.",
        ]
    ],
    "paywall": [
        [*TEXT.split("\n"), request]
        for request in (
            "Tento článek je součástí balíčku PREMIUM.",
            "Zbývá vám 85 % článku.",
            "Tento obsah je dostupný pouze předplatitelům.",
            "Jste předplatitel? Přihlaste se.",
            "Ez a cikk csak előfizetéssel olvasható.",
            "Már előfizető? Jelentkezzen be!",
            "A folytatáshoz előfizetés szükséges.",
        )
    ],
}


@pytest.mark.parametrize(("reason", "lines"), [(reason, lines) for reason, walls in WALLS.items() for lines in walls])
def test_clean_rejects_wall_under_article_title(reason, lines):
    assert clean(build_page(render_paragraphs(lines))) == Rejected(reason)


@pytest.mark.parametrize(
    "body",
    [
        f"<p>Dne 17. 11. 1989 začala revoluce.</p>{ARTICLE_HTML}",
        f"<h2>Výstava potrvá do 30. září</h2>{ARTICLE_HTML}",
        f"{ARTICLE_HTML}<p>Foto: archiv, 5. 3. 1998</p>",
    ],
)
def test_clean_ignores_dates_outside_bylines(body):
    assert clean(build_page(body)).published is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024. III. 5.", "2024-03-05"),
        ("5. IV. 2024", "2024-04-05"),
        ("5. 3. 2024 10:00-11:30", "2024-03-05T10:00:00+01:00"),
        ("5 Mar 2024 10:00 -0500", "2024-03-05T10:00:00-05:00"),
    ],
)
def test_parse_date_handles_roman_months_and_time_ranges(text, expected):
    assert parse_date(text, FETCHED_AT, "cs") == expected


def test_clean_merges_news_keywords_with_keywords():
    head = '<meta name="news_keywords" content="Domácí"><meta name="keywords" content="vlaky, domácí">'
    assert clean(build_page(head=head)).keywords == ("Domácí", "vlaky")


def test_clean_decodes_windows_1250_declared_as_latin_2():
    assert clean(build_page(head='<meta charset="iso-8859-2">', encoding="cp1250")).text == TEXT


def test_clean_removes_agency_editorial_notes():
    def clean_lines(*lines):
        return clean(Page("a", FETCHED_AT, "application/json", json.dumps({"text": "\n".join(lines)}).encode())).text

    separator, article_text = "-" * 20, f"Brno 3. května (ČTK) - {TEXT}"
    assert (
        clean_lines(separator, "Ke zpravodajství: AUDIO", "Opravili jsme 2. odstavec.", separator, article_text)
        == article_text
    )
    assert clean_lines("Úvod.", separator, TEXT) == f"Úvod.\n{separator}\n{TEXT}"


def test_clean_reads_date_and_tags_fields_of_json():
    row = {"text": "Ano.", "language": "cs", "date": "2024-03-05", "tags": "vlaky;kraj"}
    article = clean(Page("a", FETCHED_AT, "application/json", json.dumps(row).encode()))
    assert (article.published, article.keywords) == ("2024-03-05", ("vlaky", "kraj"))
