"""Conversion of pre-extracted text, given as one JSON object, to an article."""

import re

from newsmill.clean.reasons import RejectionReason
from newsmill.clean.text import deduplicate_labels, normalise_line
from newsmill.errors import NewsmillError
from newsmill.formats.jsonlines import Row, parse_row, remove_guessed_topics
from newsmill.languages.dates import parse_date
from newsmill.languages.identification import identify_language
from newsmill.records import Article, Page, Rejected

# News agencies put notes to editors above a line of hyphens, followed by a dateline: "Brno 3. května (ČTK) -".
_EDITORIAL_NOTES = re.compile(r"(?s:.{0,600}\n)?-{10,}\n(?=.{3,100}\([^()\n]{0,40}[A-ZČ]{2}\) ?[-–])")


def _parse_labels(value: object) -> list[str]:
    """Return the items of `value`, which is a list or a delimited string."""
    if isinstance(value, list):
        return [str(item) for item in value if isinstance(item, str | int | float)]
    return re.split(r"[,;|]", str(value)) if isinstance(value, str | int) else []


def _parse_text_field(value: object) -> str | None:
    return (
        normalise_line(value) if isinstance(value, str) else ", ".join(deduplicate_labels(_parse_labels(value)))
    ) or None


def _resolve_language(row: Row, text: str) -> str:
    language_tag = str(row.get("language") or row.get("lang") or "").strip().lower()
    if match := re.fullmatch(r"([a-z]{2})(?:[-_]\w+)?", language_tag):
        return "cs" if match[1] == "cz" else match[1]
    return identify_language(text, row.title)


def read_preextracted_article(page: Page) -> Article | Rejected:
    try:
        row = parse_row(page.body, page.url)
    except NewsmillError:
        return Rejected(RejectionReason.NO_TEXT)
    text = "\n".join(filter(None, map(normalise_line, row.text.splitlines())))
    text = text[notes.end() :] if (notes := _EDITORIAL_NOTES.match(text)) else text
    if not text:
        return Rejected(RejectionReason.NO_TEXT)
    language = _resolve_language(row, text)
    date_value = row.get("published") or row.get("date") or page.hints.published
    keywords, tags, topics, guessed_topics = (
        _parse_labels(row.get(name)) for name in ("keywords", "tags", "topics", "guessed")
    )
    labels = [*keywords, *tags, *remove_guessed_topics(topics, guessed_topics)]
    return Article(
        title=normalise_line(row.title or page.hints.title or ""),
        text=text,
        language=language,
        published=parse_date(str(date_value), page.fetched_at, language) if date_value else None,
        author=_parse_text_field(row.get("author")),
        section=_parse_text_field(row.get("section")),
        keywords=deduplicate_labels(labels or page.hints.keywords),
    )
