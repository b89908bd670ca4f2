"""Pages that are not articles, and articles that resemble them."""

import pytest

from newsmill.clean import clean
from newsmill.records import Article, Rejected
from tests.clean.test_clean import ARTICLE_HTML, CONSENT_LINES, LINES, TEXT, TITLE, build_page, render_paragraphs
from tests.clean.test_page_text import OTHER_LINES, build_raw_page, render_json_ld

NAVIGATION = '<nav><a href="/">Úvod</a> <a href="/s">Sport</a> <a href="/k">Kultura</a></nav>'


@pytest.mark.parametrize("path", ["clanek/7", "?p=1234", "clanek.php?id=9", "tema/vlaky", "forum/vlaky", ""])
@pytest.mark.parametrize("line_count", [2, 4])
def test_clean_accepts_article_without_metadata(path, line_count):
    body = f"<h1>{TITLE}</h1>{render_paragraphs(LINES[:line_count])}"
    article = clean(build_raw_page(body, head="", url=f"https://denik.example/{path}"))
    assert article == Article(TITLE, "\n".join(LINES[:line_count]), "cs")


@pytest.mark.parametrize("path", ["", "clanky/", "clanky/strana-2.html", "index.php?id=4"])
@pytest.mark.parametrize(
    "entry_template",
    [
        '<article><span>Doprava · 5. 3. 2024</span><h2>{0:.50}</h2><p>{0}</p><a href="/a">Číst článek</a></article>',
        '<div class="box"><h3><a href="/a">{0:.50}</a></h3><p>{0}</p></div>',
        '<a class="tile" href="/a"><strong>{0:.50}</strong><span>{0}</span></a>',
    ],
)
def test_clean_rejects_czech_listing(path, entry_template):
    entries = "".join(map(entry_template.format, LINES + OTHER_LINES))
    body = f"{NAVIGATION}<main><h1>Články z našeho města</h1><p>Vše, co jsme letos napsali.</p>{entries}</main>"
    page = build_raw_page(body, "<title>Články z našeho města | Deník</title>", f"https://denik.example/{path}")
    assert clean(page) == Rejected("listing")


@pytest.mark.parametrize(
    "text",
    [
        "Potřebujeme ověřit, že nejste robot. Z vaší sítě přichází neobvyklé množství požadavků, a proto jsme přístup "
        "dočasně omezili. Po ověření budete moci pokračovat.",
        "Ve vašem prohlížeči je vypnutý JavaScript. Bez něj se tato stránka nezobrazí správně a některé funkce nebudou "
        "dostupné, například přehrávání videa nebo diskuse.",
        "Zdá se, že používáte blokování reklam. Reklama je hlavním zdrojem našich příjmů a bez ní bychom nemohli psát. "
        "Přidejte si nás prosím mezi výjimky, děkujeme.",
        "Právě probíhá plánovaná údržba serveru. Omlouváme se za komplikace, děláme vše pro to, abychom byli co "
        "nejdříve zpět. Děkujeme vám za trpělivost i za přízeň.",
        "Az alábbi tartalom olyan elemeket tartalmazhat, amelyek kiskorúakra károsak lehetnek. Ha szeretné, hogy "
        "kiskorú ne férhessen hozzá, használjon szűrőprogramot.",
        "Kérjük, igazolja, hogy Ön nem robot. Szokatlan forgalmat észleltünk, ezért a hozzáférést átmenetileg "
        "korlátoztuk. Az ellenőrzés néhány másodpercig tart.",
        "Omlouváme se, ale tento obsah teď nemůžeme zobrazit. Vyčkejte prosím několik minut.",
        "Túl sok kérés érkezett rövid idő alatt. Kérjük, várjon néhány percet.",
        "Verifying you are human. This may take a few seconds.",
    ],
)
def test_clean_rejects_interstitial(text):
    assert clean(build_page(f"<p>{text}</p><button>OK</button>")) == Rejected("interstitial")


@pytest.mark.parametrize(
    "line",
    [
        "Podvodné stránky zobrazují výzvu „potvrďte, že nejste robot“ a po kliknutí stáhnou škodlivý program.",
        "Na dálnici právě probíhá údržba mostu, a řidiči proto musejí počítat se zdržením až půl hodiny.",
    ],
)
def test_clean_accepts_article_with_words_of_interstitial(line):
    assert clean(build_page(render_paragraphs([line, *LINES[:2]]))).text == "\n".join([line, *LINES[:2]])


@pytest.mark.parametrize(
    ("path", "title"),
    [
        ("cookies/", "Jak pracujeme s vašimi daty"),
        ("inzerce.html", "Oslovte čtenáře z celého okresu"),
        ("?p=3", "Zásady používání souborů cookie"),
        ("?p=4", "Provozovatel a kontakt"),
        ("?p=5", "Impresszum"),
        ("info/adatkezelesi-tajekoztato", "Tudnivalók"),
    ],
)
def test_clean_rejects_site_page(path, title):
    page = build_raw_page(f"<h1>{title}</h1>{ARTICLE_HTML}", f"<title>{title}</title>", f"https://denik.example/{path}")
    assert clean(page) == Rejected("site page")


def test_clean_accepts_dated_article_with_title_of_site_page():
    head = '<meta property="article:published_time" content="2024-03-05">'
    assert clean(build_page(head=head, title="Kontakt")).text == TEXT


def test_clean_rejects_imprint_by_its_text():
    lines = [
        "Provozovatelem webu je společnost Městské noviny, IČO 12345678, zapsaná v obchodním rejstříku v Praze.",
        "Pokud máte tip na článek nebo jste našli chybu, napište nám. Odpovídáme zpravidla do dvou pracovních dnů.",
    ]
    assert clean(build_page(render_paragraphs(lines), title="Kdo za tím stojí")) == Rejected("site page")


@pytest.mark.parametrize("title", ["Reklama na alkohol z televize zmizí", "Cookies čekají přísnější pravidla"])
def test_clean_accepts_article_with_words_of_site_page(title):
    assert clean(build_page(title=title)).text == TEXT


@pytest.mark.parametrize(
    ("url", "head", "footer"),
    [
        ("https://denik.example/t/7", "", '<a href="/r">Citovat</a>'),
        ("https://forum.denik.example/Article/showArticle?t=7", "", ""),
        ("https://denik.example/t/7", '<meta name="generator" content="phpBB">', ""),
    ],
)
def test_clean_rejects_forum_thread(url, head, footer):
    posts = "".join(f"<div><div>Petr 2024.03.05 9:30</div><div>{line}</div>{footer}</div>" for line in OTHER_LINES)
    assert clean(build_raw_page(f"<h1>Hokej</h1>{posts}", head, url)) == Rejected("forum thread")


@pytest.mark.parametrize("player", ['<video src="a.mp4"></video>', '<iframe src="//youtube.example/embed/1"></iframe>'])
@pytest.mark.parametrize("line_count", [0, 1, 2])
def test_clean_does_not_report_video_item_as_wall(player, line_count):
    banner = f'<div class="cookie-bar">{render_paragraphs(CONSENT_LINES * 2)}</div>'
    body = f"<article><h1>{TITLE}</h1>{player}{render_paragraphs(LINES[:line_count])}</article>{banner}"
    result = clean(build_raw_page(body, render_json_ld(headline=TITLE)))
    assert result == (Article(TITLE, "\n".join(LINES[:2]), "cs") if line_count == 2 else Rejected("video item"))
