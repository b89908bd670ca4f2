"""What a URL indicates about its page: the template that it shares with others, or a consent wall."""

import re
from urllib.parse import parse_qsl, urlsplit

_MAX_NAME_WORDS = 3  # The name of a tag, an author or a section. A headline has more words.
_CONSENT_WORD = re.compile(r"consent\w*|cmp|gdpr|cookies?(wall)?|privacy|souhlas[uy]?|hozzajarulas|sutik?|adatvedelem")


def _split_words(text: str) -> list[str]:
    return re.findall(r"(?:[a-z0-9]|%[0-9a-f]{2})+", text.lower())


def _get_placeholder(segment: str) -> str:
    stem, dot, extension = segment.partition(".")
    is_name = len(_split_words(stem)) <= _MAX_NAME_WORDS
    placeholder = "{id}" if re.search(r"^\d+$|\d{5}", stem) else "{name}" if is_name else "{slug}"
    return placeholder + (dot + extension if extension in ("html", "htm", "php", "aspx") else "")


def get_url_pattern(url: str) -> str:
    """Return the shape of `url`, such as `noviny.example/tag/{name}` or `noviny.example/clanek.php?id=*`."""
    parts = urlsplit(url)
    segments = [segment for segment in parts.path.split("/") if segment]
    parameters = "&".join(sorted({f"{name}=*" for name, _ in parse_qsl(parts.query, keep_blank_values=True)}))
    shapes = [
        segment
        if (index < len(segments) - 1 or parameters) and index < 2 and not re.search(r"\d", segment)
        else _get_placeholder(segment)
        for index, segment in enumerate(segments)
    ]
    return ("/".join([parts.netloc, *shapes]) + (f"?{parameters}" if parameters else ""))[:300]


def is_consent_url(url: str) -> bool:
    """Return whether a subdomain or a path segment of `url`, other than an article's slug, names a consent page."""
    parts = urlsplit(url)
    names = map(_split_words, [*(parts.hostname or "").split(".")[:-2], *parts.path.split("/")])
    return any(len(words) <= _MAX_NAME_WORDS and any(map(_CONSENT_WORD.fullmatch, words)) for words in names)
