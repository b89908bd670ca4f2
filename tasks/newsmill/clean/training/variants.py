"""Augmented variants of the training examples."""

import codecs
import random
import re
from collections.abc import Iterator
from dataclasses import replace
from html import escape

import numpy as np
from selectolax.lexbor import LexborHTMLParser

from newsmill.clean.html.layout import build_layout
from newsmill.clean.metadata.structured_data import StructuredData
from newsmill.clean.parsed_page import build_parsed_page
from newsmill.clean.training.examples import Example, Mask, label_by_text, split_words
from newsmill.clean.training.listing_variants import convert_to_listing, generate_opaque_url, remove_metadata

_PARAGRAPH = re.compile(rb"(?s)<p[ >].*?</p>")
_VARIANT_WEIGHT = 0.3


def _filter_blocks(example: Example, block_mask: Mask, rng: random.Random) -> Example:
    """Return `example` with only the blocks in `block_mask` and, at random, no metadata except the title."""
    layout, structured_data = example.parsed_page.layout, example.parsed_page.structured_data
    if rng.random() < 0.6:
        structured_data = StructuredData(
            {name: structured_data.meta_tags.get(name, []) for name in ("og:title", "<title>")}, []
        )
    url = example.parsed_page.url if rng.random() < 0.5 else generate_opaque_url(rng)
    parsed_page = build_parsed_page(url, structured_data, layout.filter_blocks(block_mask))
    return replace(
        example,
        parsed_page=parsed_page,
        is_text=example.is_text[block_mask],
        weights=example.weights[block_mask] * _VARIANT_WEIGHT,
    )


def _replace_markup(example: Example, html: bytes) -> Example:
    """Return an example with the article text of `example` and the markup `html`."""
    old_layout, new_layout = example.parsed_page.layout, build_layout(LexborHTMLParser(html))
    text = "\n".join(old_layout.get_lines(old_layout.blocks[example.is_text]))
    is_text, weights = label_by_text(list(map(split_words, new_layout.get_lines(new_layout.blocks))), text)
    parsed_page = build_parsed_page(example.parsed_page.url, example.parsed_page.structured_data, new_layout)
    return replace(example, parsed_page=parsed_page, is_text=is_text, weights=weights * _VARIANT_WEIGHT)


def _convert_to_live_blog(example: Example, rng: random.Random) -> Example:
    """Return `example` with each paragraph after the first wrapped in a timestamped entry."""
    layout = example.parsed_page.layout
    class_name = rng.choice(["item", "post", "entry", "live-item", "row", "event"])
    tag, heading = (
        rng.choice(["div", "article", "li"]),
        rng.choice(["", "<h3>{}</h3>", '<h3><a href="#">{}</a></h3>']),
    )
    footer = rng.choice(["", '<div class="share"><a href="#">Share</a></div>', '<div class="author">A. B.</div>'])
    text_blocks = layout.blocks[example.is_text]
    lines_by_offset = dict(
        zip(
            layout.elements["html_offset"][text_blocks["container"]].tolist()[1:],
            layout.get_lines(text_blocks)[1:],
            strict=True,
        )
    )

    def render_entry(match: re.Match[bytes]) -> bytes:
        if match.start() not in lines_by_offset:
            return match[0]
        time_markup = f'<div class="time">{rng.randrange(24)}:{rng.randrange(10, 60)}</div>'
        title = heading.format(escape(" ".join(lines_by_offset[match.start()].split()[:6])))
        return (
            f'<{tag} class="{class_name}">{time_markup}{title}<div>{match[0].decode()}</div>{footer}</{tag}>'.encode()
        )

    blog = _replace_markup(example, _PARAGRAPH.sub(render_entry, layout.html))
    # Sites differ on whether an entry's linked heading is article text.
    return replace(blog, weights=blog.weights * ~(blog.is_text & (blog.parsed_page.features["link_share"] > 0.8)))


def _scramble_words(line: str, rng: random.Random) -> str:
    """Return `line` with most words replaced by unrelated words of the same length."""
    return " ".join(word if rng.random() < 0.3 else codecs.encode(word, "rot13") for word in line.split())


def _convert_to_table(example: Example, rng: random.Random) -> Example:
    """Return `example` with most paragraphs split into table cells or list items, like results or timetables."""
    layout = example.parsed_page.layout
    text_blocks = layout.blocks[example.is_text][rng.randint(1, 3) :]
    lines_by_offset = dict(
        zip(
            layout.elements["html_offset"][text_blocks["container"]].tolist(),
            layout.get_lines(text_blocks),
            strict=True,
        )
    )
    template, cell_tag = rng.choice([("<table><tr>{}</table>", "<td>"), ("<ul>{}</ul>", "<li>"), ("<p>{}</p>", "<br>")])

    def render_table(match: re.Match[bytes]) -> bytes:
        if match.start() not in lines_by_offset or rng.random() < 0.1:
            return match[0]
        words, words_per_cell = split_words(lines_by_offset[match.start()]), rng.randint(3, 7)
        cells = (
            cell_tag + " ".join(words[start : start + words_per_cell]) for start in range(0, len(words), words_per_cell)
        )
        return template.format("".join(cells)).encode()

    return _replace_markup(example, _PARAGRAPH.sub(render_table, layout.html))


def _insert_unrelated_news(example: Example, rng: random.Random) -> Example:
    """Return `example` with unrelated short news away from its text.

    Only its position distinguishes that news from a live blog.
    """
    layout, text_indices = example.parsed_page.layout, np.flatnonzero(example.is_text)
    lines, elements = layout.get_lines(layout.blocks[text_indices]), layout.elements
    last_container = elements[layout.blocks["container"][text_indices[-1]]]
    later_elements = elements[
        (elements["first_block"] > text_indices[-1] + rng.randint(2, 30))
        & (elements["depth"] < last_container["depth"] - 1)
    ]
    earlier_elements = elements[
        elements["stop_block"] < min(text_indices[0], example.parsed_page.headline_index) - rng.randint(0, 10)
    ]
    offset = later_elements["html_offset"][0] if len(later_elements) else layout.html.rfind(b"<")
    if len(earlier_elements) and rng.random() < 0.2:
        offset = earlier_elements["html_offset"][
            earlier_elements["depth"] < max(last_container["depth"] - 1, earlier_elements["depth"].min() + 1)
        ][-1]
    tag, class_name = rng.choice(["div", "div", "article", "li"]), rng.choice(["item", "post", "news", "row", "box"])
    time_markup = rng.choice(["", '<div class="time">12:30</div>'])
    heading = rng.choice(["", "<h3>{}</h3>", "<h3>{}</h3>", '<h3><a href="#">{}</a></h3>'])
    unrelated_lines = [escape(_scramble_words(line, rng)) for line in sorted(lines, key=len)[-rng.randint(2, 10) :]]
    entries = (
        f'<{tag} class="{class_name}">{time_markup}{heading.format(" ".join(line.split()[:8]))}'
        f"<div><p>{line}</p></div></{tag}>"
        for line in unrelated_lines
    )
    return _replace_markup(
        example, layout.html[:offset] + f"<div>{''.join(entries)}</div>".encode() + layout.html[offset:]
    )


def _convert_to_minimal_page(example: Example, rng: random.Random) -> Example:
    """Return `example` as only a headline and paragraphs, without metadata, like a page of an old crawl."""
    layout = example.parsed_page.layout
    (headline,) = layout.get_lines(layout.blocks[[example.parsed_page.headline_index]])
    lines = layout.get_lines(layout.blocks[example.is_text])[: rng.choice([2, 3, 5, 50])]
    template = rng.choice(["<p>{}</p>", "<p>{}</p>", "<div>{}</div>", "{}<br><br>"])
    tag = rng.choice(["h1", "h1", "h2"])
    html = f"<{tag}>{escape(headline)}</{tag}>{''.join(template.format(escape(line)) for line in lines)}"
    return _replace_markup(remove_metadata(example, rng), html.encode())


def _append_comments(example: Example, rng: random.Random) -> Example:
    """Return `example` with readers' comments after the element that holds its text, without telling class names."""
    layout, text_indices = example.parsed_page.layout, np.flatnonzero(example.is_text)
    elements, last_container = layout.elements, layout.elements[layout.blocks["container"][text_indices[-1]]]
    is_later = (elements["first_block"] > text_indices[-1]) & (elements["depth"] < last_container["depth"])
    offset = elements["html_offset"][is_later][0] if is_later.any() else layout.html.rfind(b"<")
    header = rng.choice(["<span>{}</span>", "<b>{}</b>", "<div>{}</div>", "<div><b>{}</b> 5. 3. 2024</div>"])
    tag, footer = rng.choice(["div", "div", "li"]), rng.choice(["", "", '<a href="#">+1</a>'])
    lines = [_scramble_words(line, rng) for line in layout.get_lines(layout.blocks[text_indices]) if len(line) > 60]
    comments = (
        f'<{tag} class="c">{header.format(escape(line.split()[0]))}'
        f"<p>{escape(line[: rng.randint(60, 300)])}.</p>{footer}</{tag}>"
        for line in lines[: rng.randint(2, 12)]
    )
    html = f'<div class="d">{rng.choice(["", "<h3>Xyz (4)</h3>"])}{"".join(comments)}</div>'
    return _replace_markup(example, layout.html[:offset] + html.encode() + layout.html[offset:])


def generate_variants(example: Example) -> Iterator[Example]:
    """Yield augmented variants of `example`, since the data sets over-represent long articles on complex sites."""
    rng, features = random.Random(example.parsed_page.url), example.parsed_page.features
    if example.is_listing or rng.random() < 0.5:
        # Only the listing classifier learns from this variant.
        yield replace(remove_metadata(example, rng), weights=np.zeros_like(example.weights))
    if example.is_listing:
        yield _filter_blocks(example, np.ones(len(features), bool), rng)
        headline_index = example.parsed_page.headline_index
        yield _filter_blocks(
            example,
            (np.arange(len(features)) >= headline_index) & (np.arange(len(features)) < headline_index + 40),
            rng,
        )
    elif example.weights.all():
        if rng.random() < 0.4:
            yield _convert_to_live_blog(example, rng)
        if rng.random() < 0.2:
            yield _convert_to_table(example, rng)
        if rng.random() < 0.4:
            yield _insert_unrelated_news(example, rng)
        if rng.random() < 0.3:
            yield _append_comments(example, rng)
        if rng.random() < 0.4:
            yield _convert_to_minimal_page(example, rng)
        # No real listing in the data sets is Czech.
        listing_count = 3 if ".cz/" in example.parsed_page.url else rng.random() < 0.3
        yield from filter(None, (convert_to_listing(example, rng) for _ in range(listing_count)))
        text_before = np.cumsum(features["length"] * example.is_text) - features["length"] * example.is_text
        is_truncated = example.is_text & (text_before > rng.randint(300, 900))
        is_retained = example.is_text | (
            (features["prose_length"] == 0) & np.array([rng.random() < 0.05 for _ in features])
        )
        is_retained[example.parsed_page.headline_index] = True
        short_variant = _filter_blocks(
            example, ~is_truncated & is_retained if rng.random() < 0.3 else ~is_truncated, rng
        )
        word_counts = features["word_count"][example.is_text]
        yield replace(short_variant, weights=short_variant.weights * min(max(word_counts.sum(), 300) / 300, 4))
