"""A small fictional newspaper in Czech and Hungarian, served on loopback. Its articles are model-written."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from html import escape
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files

EDITIONS = {"cs": "Mlýnské listy", "hu": "Malomvölgyi Hírlap"}
_FIRST_PUBLICATION_TIME = datetime(2026, 3, 2, 8, tzinfo=UTC)
_HTML_CONTENT_TYPE, _RSS_CONTENT_TYPE = "text/html; charset=utf-8", "application/rss+xml; charset=utf-8"
_CONSENT_PAGE = """<!doctype html><html lang="cs"><head><meta charset="utf-8"><title>Nastavení souhlasu</title></head>
<body><div class="consent"><h1>Než budete pokračovat</h1>
<p>My a naši partneři používáme soubory cookies k personalizaci reklamy a měření návštěvnosti. Pro pokračování
potřebujeme váš souhlas se zpracováním osobních údajů. Souhlas můžete kdykoli odvolat v nastavení soukromí.</p>
<button>Souhlasím</button> <button>Podrobné nastavení</button></div></body></html>"""


@dataclass(frozen=True, slots=True)
class Story:
    path: str
    language: str
    title: str
    tag: str  # Empty for the stories whose topic the classifier must predict.
    paragraphs: tuple[str, ...]
    publication_time: datetime


def load_stories(language: str) -> list[Story]:
    stories = []
    blocks = files(__package__).joinpath(f"{language}.txt").read_text(encoding="utf-8").strip().split("\n\n")
    for index, block in enumerate(blocks):
        heading, *paragraphs = block.split("\n")
        title, _, tag = heading.removeprefix("# ").partition(" | ")
        # The file has twelve consecutive stories per topic. This distributes every topic over the same days.
        publication_time = _FIRST_PUBLICATION_TIME + timedelta(days=index % 12, hours=index // 12)
        stories.append(Story(f"/{language}/{index + 1}", language, title, tag, tuple(paragraphs), publication_time))
    return stories


def _render_article_page(story: Story) -> str:
    edition_name, title = EDITIONS[story.language], escape(story.title)
    head = f'<meta charset="utf-8"><title>{title} | {edition_name}</title>'
    body = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in story.paragraphs)
    return f"""<!doctype html><html lang="{story.language}"><head>{head}
<meta property="og:type" content="article"><meta property="og:title" content="{title}">
<meta property="article:published_time" content="{story.publication_time.isoformat()}">
<meta name="keywords" content="{escape(story.tag)}"></head>
<body><header><nav><a href="/cs/">{EDITIONS["cs"]}</a> <a href="/hu/">{EDITIONS["hu"]}</a></nav></header>
<main><article><h1>{title}</h1>{body}</article></main>
<footer>© {edition_name}</footer></body></html>"""


def _render_feed(base_url: str, edition_name: str, title_by_path: dict[str, str]) -> str:
    items = "".join(
        f"<item><title>{escape(title)}</title><link>{base_url}{path}</link></item>"
        for path, title in title_by_path.items()
    )
    return f"""<?xml version="1.0" encoding="utf-8"?><rss version="2.0"><channel><title>{edition_name}</title>
<link>{base_url}/</link><pubDate>{format_datetime(_FIRST_PUBLICATION_TIME)}</pubDate>{items}</channel></rss>"""


def _build_responses(base_url: str) -> dict[str, tuple[str, str]]:
    """Return the content type and the body for each URL path."""
    responses = {"/robots.txt": ("text/plain", "User-agent: *\nDisallow: /*/diskuse\n")}
    for language, edition_name in EDITIONS.items():
        stories = load_stories(language)
        consent_page_titles = {}
        if language == "cs":
            duplicate_time = stories[0].publication_time + timedelta(hours=5)
            stories.append(replace(stories[0], path="/cs/prevzato", publication_time=duplicate_time))
            consent_page_titles = {"/cs/souhlas": "Článek za souhlasem"}
        responses |= {story.path: (_HTML_CONTENT_TYPE, _render_article_page(story)) for story in stories}
        responses |= dict.fromkeys(consent_page_titles, (_HTML_CONTENT_TYPE, _CONSENT_PAGE))
        title_by_path = {story.path: story.title for story in stories} | consent_page_titles
        responses[f"/{language}/rss.xml"] = (_RSS_CONTENT_TYPE, _render_feed(base_url, edition_name, title_by_path))
    return responses


def count_served_pages() -> int:
    """Return the number of pages that the feeds link to."""
    return sum(content_type == _HTML_CONTENT_TYPE for content_type, _ in _build_responses("").values())


@contextmanager
def serve_newspaper() -> Iterator[list[str]]:
    """Serve the newspaper on a free port, and yield the URLs of its feeds."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path not in responses:
                self.send_error(HTTPStatus.NOT_FOUND)
                return
            content_type, text = responses[self.path]
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body := text.encode())))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            """Disable the request log."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        base_url = f"http://127.0.0.1:{server.server_port}"
        responses = _build_responses(base_url)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield [f"{base_url}/{language}/rss.xml" for language in EDITIONS]
        finally:
            server.shutdown()
