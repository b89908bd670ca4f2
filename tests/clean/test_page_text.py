"""Text that a page shows differently from its markup, or that belongs to another part of the page."""

import json

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from newsmill.clean import clean
from newsmill.clean.html.layout import build_layout
from newsmill.clean.html.parser import parse_html
from newsmill.records import Page
from tests.clean.test_clean import ARTICLE_HTML, LINES, TEXT, TITLE, build_page, render_paragraphs
from tests.support import FETCHED_AT

OTHER_TITLE = "Hokejisté otočili zápas a postupují"
OTHER_LINES = [
    "Hokejisté prohrávali po dvou třetinách o tři branky, ale v závěru soupeře zatlačili a v prodloužení rozhodli.",
    "Trenér po utkání chválil hlavně brankáře, který v poslední části hry nepustil za svá záda jedinou střelu.",
    "Na zimní stadion přišlo přes osm set diváků, což je nejvíc za celou letošní sezonu i za tu předchozí.",
    "Soupeřem v dalším kole bude vítěz základní části, se kterým domácí letos už dvakrát těsně prohráli.",
    "Série začne v sobotu odpoledne a hraje se na tři vítězné zápasy, vstupenky budou v prodeji od středy.",
]


def build_raw_page(body, head=f"<title>{TITLE}</title>", url="https://denik.example/a/7"):
    return Page(url, FETCHED_AT, "text/html", f"<html><head>{head}</head><body>{body}</body></html>".encode())


def render_json_ld(**fields):
    return f'<script type="application/ld+json">{json.dumps({"@type": "NewsArticle"} | fields)}</script>'


def read_lines(html):
    document = parse_html(Page("a", FETCHED_AT, "text/html", html.encode()))
    layout = build_layout(document.tree, document.style_sheet)
    return layout.get_lines(layout.blocks)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('Trasa <a href="/">povede<span style="display: none">nové okno</span></a> jinudy', "Trasa povede jinudy"),
        ("Trasa <span hidden>skryto <b>i toto</b></span>povede", "Trasa povede"),
        ('Trasa <i style="visibility:hidden">skryto</i>povede', "Trasa povede"),
        ('Trasa <span class="note sr-only">skryto</span>povede', "Trasa povede"),
        ('<style>/* a */ p{a:b} .y, span.x7 { display : none }</style>A <span class="x7">skryto</span>B', "A B"),
        ('<style>@media print{.x7{display:none}}</style>Trasa <span class="x7">vede</span>', "Trasa vede"),
        ('<style>.x7:hover,.y .x7{display:none}</style>Trasa <span class="x7">vede</span>', "Trasa vede"),
        ('Trasa <span class="hidden-xs tooltip">vede</span>', "Trasa vede"),
        ("<b>5 000 Kč</b><span>maximální pokuta</span>", "5 000 Kč\nmaximální pokuta"),
        ("<strong>5 000 Kč</strong>maximální pokuta", "5 000 Kč\nmaximální pokuta"),
        ("<span>Cena</span><span>500 Kč</span>", "Cena\n500 Kč"),
        ("<strong>Zdarma</strong><small>pro děti</small>", "Zdarma\npro děti"),
        ("<b>Mi változik</b>Az iskolások", "Mi változik\nAz iskolások"),
        ('<style>.facts b{display:block}</style><p class="facts"><b>Zdarma</b>pro děti', "Zdarma\npro děti"),
        ('<span style="display:block">vstup</span><span style="display:block">zdarma</span>', "vstup\nzdarma"),
        ("Řekl to <b>včera.</b>Dnes mlčí", "Řekl to včera. Dnes mlčí"),
        ("Jede do <span>Pra</span><span>hy</span>", "Jede do Prahy"),
        ('<span>Pra</span><span lang="cs">ha</span>', "Praha"),
        ('<a href="/">Budapest</a>en élt', "Budapesten élt"),
        ("H<sub>2</sub>O a <b>3</b>,<b>5</b>", "H2O a 3,5"),
        ('v roce 2019<sup><a href="#f">1</a></sup> a poté', "v roce 2019 a poté"),
        ("v roce 2019<sup>1</sup> řekl<sup>[2]</sup> toto.<sup>3)</sup>", "v roce 2019 řekl toto."),
        ("80 m<sup>2</sup> a 10<sup>6</sup> buněk, 1<sup>st</sup>", "80 m² a 10⁶ buněk, 1st"),
        ('<span aria-hidden="true" class="dropcap">A</span><span class="sr-only">A</span>z iskola', "Az iskola"),
        ('<span class="dropcap">Š</span><span>kola</span>', "Škola"),
        ('<span class="dropcap">Š</span>\n kola', "Škola"),
        ('<span class="dropcap">V</span> pondělí', "V pondělí"),
        ('<span class="dropcap" aria-hidden="true">A</span>Az iskola', "Az iskola"),
        ('<div class="drop-cap">S</div>\n<p>tavbaři</p>', "Stavbaři"),
        ('<p><img class="dropcap" alt="S">tavbaři</p>', "Stavbaři"),
        ("a<script>if (a<b) x='</div>'</script> b<svg><svg></svg><text>c</text></svg> d", "a b d"),
        ("a<script><!-- document.write('<script></script>c') //--></script> b", "a b"),
        (f'a <i hidden data-a="{"x" * 60}">b</i><script src="{"x" * 60}"></script><svg d="{"x" * 60}"></svg>c', "a c"),
        ("<svg><path><p>a</p><svg></svg> b", "a\nb"),
    ],
)
def test_layout_has_visible_text(html, expected):
    assert "\n".join(read_lines(html)) == expected


@seed(0)
@given(
    st.lists(st.sampled_from([*".{}@,;>: *\\/", "x", "b", "/*", "*/", "display:none", "display:block"])).map("".join),
    st.lists(st.sampled_from(["<b>", "</b>", '<i class="x">', "</i>", "<p>", "<sup>", "<u hidden>", "Až", "7", " "])),
)
def test_layout_keeps_text_before_any_style_and_inline_markup(style_sheet, fragments):
    lines = read_lines(f"<style>{style_sheet}</style><div>Začátek</div>{''.join(fragments)}")
    assert lines[0] == "Začátek"
    assert all(lines)


@pytest.mark.parametrize(
    "template",
    [
        '<div style="display:none">{}</div>',
        '<span class="hidden">{}</span>',
        "<noscript>{}</noscript>",
        '<x-body><template shadowrootmode="open">{}</template></x-body>',
    ],
)
def test_clean_keeps_hidden_or_inert_body(template):
    notice = "<noscript><p>Pro správné zobrazení této stránky si prosím zapněte JavaScript.</p></noscript>"
    body = f"{notice}<p>{LINES[0]}</p>{template.format(render_paragraphs(LINES[1:]))}"
    assert clean(build_page(body)).text == TEXT


def render_state(page_properties):
    state = json.dumps({"props": {"pageProps": page_properties}}).replace("</", "<\\/")
    return f'<script id="__NEXT_DATA__" type="application/json">{state}</script>'


RELATED_STORY = {"title": OTHER_TITLE, "body": render_paragraphs(OTHER_LINES)}


@pytest.mark.parametrize("visible_html", ["", f"<h1>{TITLE}</h1><p>{LINES[0]}</p>"])
@pytest.mark.parametrize(
    "script",
    [
        render_json_ld(headline=TITLE, articleBody=TEXT),
        render_json_ld(headline=TITLE, articleBody=ARTICLE_HTML),
        render_state({"article": {"title": TITLE, "body": ARTICLE_HTML}, "related": [RELATED_STORY]}),
        render_state({"article": {"paragraphs": LINES}}),
        render_state({"data": {"title": TITLE, "content": [{"type": "paragraph", "text": line} for line in LINES]}}),
    ],
)
def test_clean_reads_embedded_body(visible_html, script):
    article = clean(build_raw_page(f'<div id="root">{visible_html}</div>{script}'))
    assert (article.title, article.text) == (TITLE, TEXT)


def test_clean_keeps_lead_that_embedded_body_lacks():
    script = render_json_ld(headline=TITLE, articleBody="\n".join(LINES[1:]))
    assert clean(build_page(f"<p>{LINES[0]}</p>{script}")).text == TEXT


@pytest.mark.parametrize(
    "script",
    [
        render_state({"related": [RELATED_STORY]}),
        render_json_ld(headline=OTHER_TITLE, articleBody=" ".join(OTHER_LINES)),
    ],
)
def test_clean_ignores_embedded_body_of_other_story(script):
    assert clean(build_page(ARTICLE_HTML + script)).text == TEXT


@pytest.mark.parametrize(
    ("own_template", "other_template"),
    [
        ("<article><h1>{}</h1>{}</article>", "<article><h1>{}</h1>{}</article>"),
        ("<article><h1>{}</h1>{}</article>", '<div id="more"><article><h2>{}</h2>{}</article></div>'),
        ('<div class="a"><h1>{}</h1><div>{}</div></div>', '<div class="a"><h1>{}</h1><div>{}</div></div>'),
        (
            '<div class="cikk"><h1>{}</h1><div>{}</div></div>',
            '<div class="cikk"><h2>{}</h2><time>9:30</time><div>{}</div></div>',
        ),
    ],
)
def test_clean_removes_appended_article(own_template, other_template):
    other_html = other_template.format(OTHER_TITLE, render_paragraphs(OTHER_LINES))
    assert clean(build_raw_page(own_template.format(TITLE, ARTICLE_HTML) + other_html)).text == TEXT


@pytest.mark.parametrize(
    "template",
    [
        "<article><h1>{}</h1>{}<h1>Další kroky</h1>{}</article>",
        "<article><section><h1>{}</h1>{}</section><section><h2>Další kroky</h2>{}</section></article>",
        "<article><h1>{}</h1>{}<h2>Diskuse</h2>{}</article>",
        '<article><h1>{}</h1>{}<div><a href="#d">Komentáře (4)</a></div>{}</article>',
    ],
)
def test_clean_keeps_text_after_subheading(template):
    body = template.format(TITLE, render_paragraphs(LINES[:2]), render_paragraphs(LINES[2:]))
    assert set(LINES) <= set(clean(build_raw_page(body)).text.split("\n"))


@pytest.mark.parametrize(
    ("heading", "comment_template"),
    [
        ("<h3>Hozzászólások (5)</h3>", "<p>{}</p>"),
        ("<h2>Diskuse k článku</h2>", '<div class="py-2"><b>Petr</b><p>{}</p></div>'),
        ("", '<div class="py-2"><span>Petr</span><p>{}</p><a href="#r">Odpovědět</a></div>'),
        ("", '<div class="py-2"><p>{}</p><button>Válasz</button></div>'),
    ],
)
def test_clean_removes_comments_without_class_names(heading, comment_template):
    comments = "".join(map(comment_template.format, OTHER_LINES))
    assert clean(build_page(f'<div>{ARTICLE_HTML}</div><div class="mt-8">{heading}{comments}</div>')).text == TEXT


@pytest.mark.parametrize(
    "residue",
    [
        '<blockquote><p><a href="/">pic.twitter.com/AbC1</a></p>— Kraj (@kraj) <a>March 4, 2024</a></blockquote>',
        "<p>— Kraj (@kraj_cz) 2024. március 4.</p>",
        "<blockquote><p>Zobrazit příspěvek na Instagramu</p><p>Příspěvek sdílený Kraj (@kraj_cz)</p></blockquote>",
        '<p>[caption id="a" width="300"]Nový vlak na nádraží.[/caption] [gallery ids="1,2"]</p>',
        "<p>Váš prohlížeč nepodporuje přehrávání videa.</p>",
        "<p>Pro zobrazení tohoto obsahu je potřeba povolit marketingové cookies.</p>",
    ],
)
def test_clean_removes_embed_residue(residue):
    assert clean(build_page(render_paragraphs(LINES[:2]) + residue + render_paragraphs(LINES[2:]))).text == TEXT


@pytest.mark.parametrize(
    "json_ld",
    [
        render_json_ld(headline=OTHER_TITLE, datePublished="2023-11-02", url="https://denik.example/a/2"),
        render_json_ld(headline=OTHER_TITLE, datePublished="2023-11-02") + render_json_ld(headline=TITLE),
        render_json_ld(headline=LINES[0]) + f'<meta name="description" content="{LINES[0]}">',
        render_json_ld(headline=TITLE[:14] + "…"),
        render_json_ld(headline=f"{TITLE} | Domácí | Denik.example"),
    ],
)
def test_clean_ignores_wrong_json_ld(json_ld):
    article = clean(build_page(f'<div class="date">5. 3. 2024</div>{ARTICLE_HTML}', head=json_ld))
    assert (article.title, article.published) == (TITLE, "2024-03-05")


@pytest.mark.parametrize(
    "byline",
    [
        '<div>Frissítve: <time datetime="2024-03-12">12. 3.</time> '
        'Megjelent: <time datetime="2024-03-05">5. 3.</time></div>',
        '<div><time datetime="2024-03-12">Aktualizováno v úterý</time> <time datetime="2024-03-05">5. 3.</time></div>',
        '<div class="date">Aktualizováno 12. 3. 2024, vydáno 5. 3. 2024</div>',
        "<div>Aktualizováno: 12. 3. 2024 10:00 | 5. 3. 2024</div>",
        "<dl><dt>Poslední změna</dt><dd>12. 3. 2024</dd><dt>Vydáno</dt><dd>5. 3. 2024</dd></dl>",
        '<div><span class="updated"><time>12. 3. 2024</time></span> <time>5. 3. 2024</time></div>',
        '<time class="published updated" datetime="2024-03-05">v úterý</time>',
    ],
)
def test_clean_prefers_publication_date_to_update_date(byline):
    assert clean(build_page(byline + ARTICLE_HTML)).published == "2024-03-05"
