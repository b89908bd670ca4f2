"""Variants that keep the listing classifier from depending on metadata, URL shapes or a few sites."""

import random
from dataclasses import replace
from html import escape

import numpy as np
from selectolax.lexbor import LexborHTMLParser

from newsmill.clean.html.layout import build_layout
from newsmill.clean.metadata.structured_data import StructuredData
from newsmill.clean.parsed_page import build_parsed_page
from newsmill.clean.training.examples import Example

# Articles and listings both have these paths.
_OPAQUE_PATHS = ("clanek/{}", "?p={}", "index.php?id={}", "zpravy/{}.html", "node/{}", "domaci", "z-regionu/", "{}/")
_LISTING_PATHS = ("", "clanky/", "clanky/strana-{}.html", "domaci?page={}", "rubrika/sport", "page/{}/")
_SECTION_NAMES = ("Zprávy", "Z domova", "Všechny články", "Nejnovější zprávy z města a okolí", "Sport", "Deník")
_ENTRY_TEMPLATES = (
    '<h2><a href="/a">{title}</a></h2>{date}<p>{lead}</p>',
    '{date}<h3><a href="/a">{title}</a></h3><p>{lead}</p><a href="/a">Číst dál</a>',
    '<a href="/a"><img src="a.jpg"></a><div>{date}<h3>{title}</h3><p>{lead}</p><a href="/a">Celý článek</a></div>',
    '<a href="/a"><h3>{title}</h3>{date}<p>{lead}</p></a>',
    '<div><a href="/a"><b>{title}</b></a></div><div>{lead} <a href="/a">více</a></div>',
    '<span>Domácí</span><h2>{title}</h2><p>{lead}</p>{date}<a href="/a">Přečíst článek →</a>',
    '{date}<h3>{title}</h3><p>{lead}</p><a href="/a">Podrobnosti</a>',
    '<h2><a href="/a">{title}</a></h2>{date}<div><p>{lead}</p><p>{body}</p></div>',
    '{date}<a href="/a">{title}</a>',
    '<a href="/a"><b>{title}</b> <span>{lead}</span></a>',
)
_PAGER = '<div><a href="/1">1</a> <a href="/2">2</a> <a href="/3">3</a> <a href="/2">Další</a></div>'
_MIN_LEAD_CHARACTERS, _MIN_ENTRIES = 80, 4


def generate_opaque_url(rng: random.Random) -> str:
    return f"https://news.example/{rng.choice(_OPAQUE_PATHS).format(rng.randrange(1, 10 ** rng.randint(1, 6)))}"


def remove_metadata(example: Example, rng: random.Random) -> Example:
    """Return `example` at an opaque URL and without metadata, except at random its <title>."""
    titles = example.parsed_page.structured_data.meta_tags.get("<title>", []) if rng.random() < 0.7 else []
    parsed_page = build_parsed_page(
        generate_opaque_url(rng), StructuredData({"<title>": titles}, []), example.parsed_page.layout
    )
    return replace(example, parsed_page=parsed_page)


def _render_entries(leads: list[str], rng: random.Random) -> str:
    template, tag = rng.choice(_ENTRY_TEMPLATES), rng.choice(["div", "article", "article", "li"])
    class_name = rng.choice(["", "item", "card", "article-card", "post", "story"])
    date = rng.choice(["", "<div>5. 3. 2024</div>", "<time>5. března 2024 9:30</time>"])
    max_length, ending = rng.choice([120, 200, 300, 600]), rng.choice([".", ".", "…"])
    entries = (
        template.format(
            title=escape(" ".join(rng.choice(leads).split()[1 : rng.randint(7, 14)])),
            date=date,
            lead=escape(lead[:max_length].rstrip(". ")) + ending,
            body=escape(rng.choice(leads)),
        )
        for lead in (leads * 2)[: rng.randint(_MIN_ENTRIES, 20)]
    )
    return "".join(f'<{tag} class="{class_name}">{entry}</{tag}>' for entry in entries)


def convert_to_listing(example: Example, rng: random.Random) -> Example | None:
    """Return a listing in the page template of the article `example`, or None if it has too few paragraphs."""
    layout, text_indices = example.parsed_page.layout, np.flatnonzero(example.is_text)
    leads = [line for line in layout.get_lines(layout.blocks[text_indices]) if len(line) > _MIN_LEAD_CHARACTERS]
    if len(leads) < _MIN_ENTRIES:
        return None
    rng.shuffle(leads)
    name = rng.choice(_SECTION_NAMES)
    introduction = f"<p>{escape(leads[-1][:200])}</p>" if rng.random() < 0.4 else ""
    html = f"<h1>{name}</h1>{introduction}<div>{_render_entries(leads, rng)}</div>{rng.choice(['', _PAGER])}".encode()
    if rng.random() < 0.7:
        elements, first_index = layout.elements[1:], min(text_indices[0], example.parsed_page.headline_index)
        offsets = np.append(elements["html_offset"], len(layout.html))
        start, end = offsets[np.searchsorted(elements["first_block"], [first_index, text_indices[-1] + 1])]
        html = layout.html[:start] + html + layout.html[end:]
    meta_tags = {"<title>": [rng.choice([name, f"{name} | Deník", f"{name} – strana 2", "Deník"])]}
    if rng.random() < 0.1:
        meta_tags["og:type"] = ["article"]
    url = f"https://news.example/{rng.choice(_LISTING_PATHS).format(rng.randint(2, 30))}"
    parsed_page = build_parsed_page(
        url if rng.random() < 0.4 else generate_opaque_url(rng),
        StructuredData(meta_tags, []),
        build_layout(LexborHTMLParser(html)),
    )
    weights = np.zeros(len(parsed_page.features), np.float32)
    return Example(example.site, parsed_page, is_listing=True, is_text=weights > 0, weights=weights, is_variant=True)
