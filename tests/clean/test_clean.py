import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.clean import clean
from newsmill.clean.html.parser import MAX_TAGS
from newsmill.formats.limits import MAX_PAGE_BYTES
from newsmill.languages.identification import identify_language
from newsmill.records import Article, Hints, Page, Rejected
from tests.support import FETCHED_AT, build_news_page, build_warc

TITLE = "Kraj koupí nové vlaky"
LINES = [
    "Kraj koupí dvanáct nových vlaků, které budou od příštího roku jezdit mezi okresními městy.",
    "Podle hejtmana jsou dnešní soupravy staré přes čtyřicet let a jejich opravy se už nevyplatí.",
    "Cestující se mohou těšit na klimatizaci, zásuvky a také na širší dveře pro kočárky a kola.",
    "Zastupitelé budou o smlouvě hlasovat v září, opozice ji však chce ještě nechat posoudit právníky.",
]
TEXT = "\n".join(LINES)


def render_paragraphs(lines):
    return "".join(f"<p>{line}</p>" for line in lines)


ARTICLE_HTML = render_paragraphs(LINES)


def build_page(body=ARTICLE_HTML, head="", title=TITLE, encoding="utf-8", content_type="text/html", **fields):
    html = f"""<html><head><title>{title} | Deník</title>{head}</head><body><nav><a href="/">Úvod</a></nav>
        <div><h1>{title}</h1>{body}</div><footer><a href="/kontakt">Kontakt</a></footer></body></html>"""
    return Page("https://denik.example/a/7", FETCHED_AT, content_type, html.encode(encoding), **fields)


@pytest.mark.parametrize("lines", [LINES, LINES[:3]])
def test_clean_accepts_short_article(lines):
    article = clean(build_news_page("https://a.example/1", TITLE, "\n".join(lines), ["vlaky"]))
    assert article == Article(TITLE, "\n".join(lines), "cs", "2024-06-19T09:00:00+02:00", keywords=("vlaky",))


def test_clean_is_deterministic():
    assert {clean(build_page()) for _ in range(8)} == {Article(TITLE, TEXT, "cs")}


@pytest.mark.parametrize(
    "boilerplate",
    [
        '<p>Čtěte také: <a href="/b">Dálnice na jih se otevře o rok později</a></p>',
        "<p>Reklama</p>",
        "<script>document.write('<div><p>Tohle není text článku, ale skript.')</script><!-- <p>Ani tohle. -->",
    ],
)
def test_clean_removes_boilerplate_between_paragraphs(boilerplate):
    assert clean(build_page(render_paragraphs(LINES[:2]) + boilerplate + render_paragraphs(LINES[2:]))).text == TEXT


def test_clean_keeps_live_blog_entries():
    entries = "".join(
        f'<div class="entry"><time>1{index}:05</time><p>{line}</p></div>' for index, line in enumerate(LINES)
    )
    assert set(LINES) <= set(clean(build_page(f'<div class="live">{entries}</div>')).text.split("\n"))


def test_clean_normalises_to_nfc_and_removes_invisible_characters():
    raw_html = (
        unicodedata.normalize("NFD", ARTICLE_HTML)
        .replace("Kraj ", "K&shy;r\0a\x07j&nbsp;\n ")
        .replace("let", "<b>l</b>et")
    )
    article = clean(build_page(raw_html, title="Kraj kou\0pí nové vlaky"))
    assert (article.title, article.text) == (TITLE, TEXT)


@pytest.mark.parametrize(
    "page",
    [
        build_page(encoding="iso-8859-2", content_type="text/html; charset=ISO-8859-2"),
        build_page(
            head='<meta charset="windows-1250">', encoding="cp1250", content_type="text/html; charset=iso-8859-1"
        ),
        build_page(content_type="text/html; charset=windows-1250"),
        build_page(encoding="utf-16"),
        Page("a", FETCHED_AT, "text/html", build_page().body + b"\xc5"),
    ],
)
def test_clean_detects_encoding(page):
    assert clean(page).text == TEXT


@pytest.mark.parametrize(
    ("byline", "published"),
    [
        ('<span class="date">5. 3. 2024</span>', "2024-03-05"),
        ("<div>včera 18:20</div>", "2024-06-19T18:20:00+02:00"),
        ('<time datetime="2024-01-02T03:04:05+01:00">v úterý</time>', "2024-01-02T03:04:05+01:00"),
        ('<span class="date">5. 3. 2024, aktualizováno 6. 3. 2024 10:00</span>', "2024-03-05"),
        ('<span class="date">5. 3. 2031</span>', None),
    ],
)
def test_clean_parses_byline_date(byline, published):
    assert clean(build_page(byline + ARTICLE_HTML)).published == published


def test_clean_prefers_structured_data_to_feed_hints():
    json_ld = {"@type": "NewsArticle", "author": [{"@id": "#1"}], "articleSection": "Doprava", "keywords": ["vlaky"]}
    graph = json.dumps({"@graph": [{"@id": "#1", "name": "Jana Malá"}, json_ld]})
    hints = Hints("Jiný titulek", "2024-06-01", ("kraj",))
    article = clean(build_page(head=f'<script type="application/ld+json">{graph}</script>', hints=hints))
    assert article == Article(TITLE, TEXT, "cs", "2024-06-01", "Jana Malá", "Doprava", ("vlaky",))


def test_clean_extracts_visible_author_and_tags():
    body = f'<span class="author">Autor: Jana Malá</span>{ARTICLE_HTML}<div><a href="/tema/vlaky">vlaky</a></div>'
    assert clean(build_page(body)) == Article(
        TITLE, TEXT, "cs", author="Jana Malá", keywords=("vlaky",), tag_links=("vlaky",)
    )


@pytest.mark.parametrize(
    ("head", "tag_links"), [("", ("doprava", "železnice")), ('<meta name="keywords" content="kraj">', ())]
)
def test_clean_keeps_unmentioned_rel_tag_links_only_without_meta_keywords(head, tag_links):
    links = '<a rel="tag" href="/1">doprava</a> <a rel="tag" href="/2">železnice</a>'
    assert clean(build_page(f"{ARTICLE_HTML}<div>{links}</div>", head=head)).tag_links == tag_links


def test_clean_ignores_topic_links_absent_from_text():
    links = '<a href="/tema/fotbal">Fotbal</a> <a href="/tema/euro">Euro 2012</a>'
    assert clean(build_page(f"{ARTICLE_HTML}<div>{links}</div>")).keywords == ()


CONSENT_LINES = [
    "Weboldalunk sütiket használ, és partnereink is kezelnek személyes adatokat, hogy hirdetéseket mutassanak.",
    "Az Elfogadom gombra kattintva hozzájárul ehhez, döntését pedig az adatvédelmi beállításokban módosíthatja.",
]
TEASERS_HTML = "".join(
    f'<div><h2><a href="/{index}">{line[:40]}</a></h2><p>{index}. {line}</p></div>'
    for index, line in enumerate(LINES * 2)
)


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        (build_page(render_paragraphs(CONSENT_LINES), title="Mielőtt továbblép"), "consent wall"),
        (build_page(ARTICLE_HTML + "<div>Celý článek si přečtou jen předplatitelé.</div>"), "paywall"),
        (build_page(TEASERS_HTML, title="Domácí"), "listing"),
        (
            build_page(TEASERS_HTML.replace("<div>", '<div class="item">').replace("h2>", "h3>"), title="Z kraje"),
            "listing",
        ),
        (build_page("<p>Zkuste hledat znovu.</p>", title="Stránka nebyla nalezena"), "error page"),
        (build_page("<p>Připravujeme.</p>"), "too short"),
        (Page("a", FETCHED_AT, "text/html", b""), "too short"),
        (build_page("<div>" * 100_000 + ARTICLE_HTML), "too deeply nested"),
        (build_page("<br>" * (MAX_TAGS + 1)), "too large"),
        (build_page(" " * MAX_PAGE_BYTES), "too large"),
    ],
)
def test_clean_returns_rejection_reason(page, reason):
    assert clean(page) == Rejected(reason)


def test_clean_does_not_count_unclosed_inline_tags_as_nesting():
    assert LINES[0] in clean(build_page(ARTICLE_HTML + "<ul>" + "<li><span><a href=/>x</a></li>" * 1500 + "</ul>")).text


def test_clean_reads_preextracted_json():
    row = {
        "Text": " Ano.\r\n\r\nNe\0. ",
        "published": "5. 3. 2024",
        "language": "cs-CZ",
        "topics": "a; b",
        "keywords": ["A"],
    }
    article = clean(Page("a", FETCHED_AT, "application/json", json.dumps(row).encode()))
    assert article == Article("", "Ano.\nNe.", "cs", "2024-03-05", keywords=("A", "b"))


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (TEXT, "cs"),
        (CONSENT_LINES[1], "hu"),
        ("Kraj kúpi dvanásť nových vlakov, ktoré budú jazdiť medzi mestami.", "sk"),
        ("Kraj kúpi dvanásť nových vlakov, ktoré budú jazdiť medzi mestami, povedal Jiří. " * 10, "sk"),
        ("Hostia z mesta Győr vyhrali, keď sa presadili Szűcs a Lőrincz, ktorí hrajú spolu už dlho. " * 4, "sk"),
    ],
)
def test_identify_language_returns_iso_code(text, language):
    assert identify_language(text) == language


@pytest.mark.parametrize(
    ("title", "rows"),
    [
        ("Výsledky švédské hokejové ligy po sobotním kole", "Djurgarden - Skelleftea 3:2, Modo - Brynäs 1:4"),
        ("Kurzy devizového trhu platné od úterý", "AUD 1 19,120\nGBP 1 29,180\nUSD 1 18,790"),
    ],
)
def test_clean_identifies_table_language_from_title(title, rows):
    row = {"title": title, "text": f"{rows}\n" * 10}
    assert clean(Page("a", FETCHED_AT, "application/json", json.dumps(row).encode())).language == "cs"


MARKUP_FRAGMENTS = [
    "<p>",
    "</p>",
    "<a href='>'>",
    "<table>",
    "<math>",
    "<svg>",
    "<!--",
    "-->",
    "<",
    "&",
    '"',
    "<b x",
    ">",
    "\ud800",
]


@given(
    st.lists(
        st.sampled_from([*MARKUP_FRAGMENTS, *LINES, "<br>", "<link>", "</div>", "<script>", "&#1;", "<?x>"]),
        max_size=40,
    )
)
def test_clean_returns_normalised_lines_or_rejection_for_any_markup(fragments):
    result = clean(Page("a", FETCHED_AT, "text/html", "".join(fragments).encode(errors="surrogatepass")))
    lines = [result.reason] if isinstance(result, Rejected) else result.text.split("\n")
    assert all(line and line.isprintable() and line == " ".join(line.split()) for line in lines)


def test_clean_command_prints_one_line_per_page_in_order(newsmill, tmp_path):
    archive, html = tmp_path / "a.warc.gz", tmp_path / "b.html"
    archive.write_bytes(build_warc([build_page("")]))
    html.write_bytes(build_page().body)
    rejection, article = map(json.loads, newsmill("clean", archive, html).out.splitlines())
    assert rejection == {"url": "https://denik.example/a/7", "rejected": "too short"}
    assert (article["title"], article["text"]) == (TITLE, TEXT)
