"""Bit flags derived from an element's tag and class names, and the tries in which kernels look them up."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

# Words in class, id, role, rel and itemprop. A word of five or more letters also matches as a prefix.
_CLASS_WORDS = {
    "article": "article story entry post clanek cikk blogpost hentry artikel beitrag",
    "body": "body text txt prose richtext wysiwyg paragraph szoveg torzs rte articlebody",
    "content": "content main obsah tartalom inhalt primary detail",
    "lead": "lead perex intro standfirst subtitle subhead dek deck summary abstract opener chapo bevezeto vorspann",
    "excerpt": "excerpt description desc annot anotace snippet",
    "teaser": "teaser card tile preview item thumb",
    "title": "title headline heading titul nadpis cim kicker",
    "header": "header head masthead banner hero hlavicka fejlec",
    "navigation": "nav navbar navig navi menu submenu topbar toolbar dropdown toc skip",
    "breadcrumb": "breadcrumb crumb drobec morzsa",
    "pager": "pagination pager paging next prev previous lapozo strankovani",
    "footer": "footer foot paticka lablec contentinfo copyright bottom colophon",
    "sidebar": "sidebar side aside rail widget complementary secondary",
    "related": """related recommend recirc similar more popular trending latest souvis
        doporuc kapcsolodo ajanlo outbrain""",
    "comments": "comment reply replies respond disqus discuss diskus diskuz koment komment hozzaszol forum",
    "sharing": "share sharing social follow facebook sdilet sdileni megoszt addthis print",
    "advert": "ad ads adv advert sponsor promo reklam hirdetes anzeige werbung partner affiliate",
    "signup": "newsletter subscri signup login register cta donat support hirlevel tamogat search contact",
    "paywall": "paywall premium locked piano predplat elofizet",
    "consent": "cookie consent gdpr cmp privacy modal popup overlay dialog",
    "caption": "caption credit source popis kepalairas zdroj forras legend",
    "media": "image img photo foto picture gallery galerie galeria media video player audio slide carousel figure kep",
    "embed": "embed tweet twitter instagram iframe tiktok",
    "author": "author byline bio autor szerzo writer profile vcard",
    "date": "date time timestamp datum publish pubdate posted dateline datepublished datetime created ido",
    "updated": "update modified datemodified aktualiz frissit",
    "meta": "meta info metadata details",
    "tags": "tag tags taglist keyword topic thema themen tema temata stitky stitek cimke cimkek",
    "section": "category categories rubrika rovat kategori",
    "notice": "disclaimer disclosure notice note footnote legal alert warning error references",
    "box": "box infobox factbox callout panel inset highlight pullquote",
    "live": "live liveblog ticker timeline online percrol pp kozvetites report stream",
    "hidden": "hidden hide sr visually screen invisible tooltip collapse",
    "list": "list listing grid archive feed results",
    "button": "button btn",
}
_HINT_TAGS = {
    "article_tag": "article",
    "main_tag": "main",
    "navigation": "nav menu",
    "aside_tag": "aside",
    "header_tag": "header",
    "footer": "footer address",
    "figure_tag": "figure figcaption",
    "caption": "figcaption caption",
    "form_tag": "form fieldset label",
    "button": "button",
    "consent": "dialog",
    "quote_tag": "blockquote",
    "cell_tag": "td th",
    "item_tag": "li dd dt",
    "code_tag": "pre",
    "paragraph_tag": "p",
    "h1_tag": "h1",
    "heading_tag": "h1 h2 h3 h4 h5 h6",
    "date": "time",
    "link_tag": "",  # Set by href: an <a> without it is only a link target.
    "invisible": "",  # Set by the hidden attribute and by display: none.
}
# These flags control parsing and are not features of the model.
_SYNTAX_TAGS = {
    "block": """address article aside blockquote body br button caption center dd details dialog div dl dt fieldset
        figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre section
        summary table tbody td tfoot th thead tr ul""",
    "void": "area base basefont bgsound br col embed frame hr img input keygen link meta param source track wbr",
    "optional_end": "body caption colgroup dd dt head html li optgroup option p rp rt tbody td tfoot th thead tr",
    "raw_text": "script style textarea",
    "bold": "b strong",
    "italic": "i em cite",
    "formatting": "b big code em font i nobr s small strike strong tt u",
    "image": "img",
    "drop_cap": "",  # Set by `_DROP_CAP_WORDS`.
}
_DROP_CAP_WORDS = "dropcap cap inicial initial letter"
NAME_ATTRIBUTE, STYLE_ATTRIBUTE, HIDDEN_ATTRIBUTE, HREF_ATTRIBUTE, CLASS_ATTRIBUTE = 1, 2, 4, 8, 16
_ATTRIBUTES = {
    NAME_ATTRIBUTE: "class id role rel itemprop data-testid data-component",
    STYLE_ATTRIBUTE: "style",
    HIDDEN_ATTRIBUTE: "hidden",
    HREF_ATTRIBUTE: "href",
    CLASS_ATTRIBUTE: "class",
}

HINTS = tuple(_CLASS_WORDS | _HINT_TAGS)
FLAGS = {name: 1 << index for index, name in enumerate((*HINTS, *_SYNTAX_TAGS))}
MIN_PREFIX_LETTERS = 5

type Trie = NDArray[np.int64]


def _build_trie(groups: Iterable[tuple[int, str]]) -> Trie:
    """Return the transition table for `groups`, which pair a flag with its words. Each row is a state.

    Column 0 holds the flags of the word that ends in the state, and column c the next state after character c. State 1
    is the start state, and state 0 is the dead state.
    """
    cells: dict[tuple[int, int], int] = {}
    state_count = 2
    for flag, words in groups:
        for word in words.split():
            state = 1
            for letter in word.encode():
                state = cells.setdefault((state, letter), state_count)
                state_count += state == state_count
            cells[state, 0] = cells.get((state, 0), 0) | flag
    trie = np.zeros((state_count, 128), np.int64)
    trie[tuple(np.array(list(cells)).T)] = list(cells.values())
    return trie


TAG_TRIE = _build_trie((FLAGS[name], words) for name, words in (_HINT_TAGS | _SYNTAX_TAGS).items())
CLASS_TRIE = _build_trie((FLAGS[name], words) for name, words in (_CLASS_WORDS | {"drop_cap": _DROP_CAP_WORDS}).items())
ATTRIBUTE_TRIE = _build_trie(_ATTRIBUTES.items())
