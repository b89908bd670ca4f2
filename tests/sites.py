"""Stub news sites on the loopback interface, for crawler tests."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from newsmill.demo.newspaper import load_stories
from newsmill.jobs.engine import runner
from newsmill.jobs.ingest import crawler, polling
from newsmill.jobs.ingest.sources import add_source
from newsmill.store.connection import execute_sql
from tests.support import build_news_page

TODAY = datetime.now(UTC).date()
CONSENT_WALL = """<html><head><title>Nastavení soukromí</title></head><body><h1>Vážíme si vašeho soukromí</h1>
    <p>Používáme soubory cookies a spolu s našimi partnery zpracováváme osobní údaje pro personalizovanou reklamu.</p>
    <p>Kliknutím na tlačítko Souhlasím udělujete souhlas s využitím cookies. Souhlas můžete kdykoli odvolat.</p>
    <a href="/zasady-ochrany-osobnich-udaju">Zásady ochrany osobních údajů</a>
    <button>Souhlasím</button></body></html>"""


@dataclass
class StubResponse:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    is_stalled: bool = False  # Sends the headers, then one byte periodically without ever finishing.


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        site.requests.append((self.path, time.monotonic(), self.headers))
        response = site.responses.get(self.path, StubResponse(status=404))
        if isinstance(response, list):
            response = response.pop(0) if len(response) > 1 else response[0]
        response = response() if callable(response) else response
        response = response if isinstance(response, StubResponse) else StubResponse(response)
        if "ETag" in response.headers and response.headers["ETag"] == self.headers["If-None-Match"]:
            response = StubResponse(status=304)
        self.send_response(response.status)
        for name, value in {"Content-Type": "text/html", **response.headers}.items():
            self.send_header(name, value)
        with suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(response.body.encode() if isinstance(response.body, str) else response.body)
            while response.is_stalled and not site.stop_event.wait(0.05):
                self.wfile.write(b" ")

    def log_message(self, *_):
        pass


class StubSite(ThreadingHTTPServer):
    """An HTTP server. `responses` maps a path to text, a `StubResponse`, a function, or a list of these in order."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.responses, self.requests, self.stop_event = {}, [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.stop_event.set()
        self.shutdown()
        self.server_close()

    def get_requested_paths(self):
        return [path for path, *_ in self.requests if path != "/robots.txt"]

    def publish_articles(self, *paths):
        """Serve a minimal page at each of `paths` and a feed that lists them, and return the feed's URL."""
        self.responses |= {path: build_article(path) for path in paths} | {"/rss": build_rss(*paths)}
        return f"{self.url}/rss"

    def publish_stories(self, *indices):
        """Serve the stories at `indices` under `/clanek/<index>` and a feed of them, and return the feed's URL."""
        stories = {f"/clanek/{index}": build_story(index) for index in indices}
        self.responses |= stories | {"/rss": build_rss(*stories)}
        return f"{self.url}/rss"


def build_article(text):
    return f"<html><body><p>{escape(text)}</p></body></html>"


def build_story(index):
    """Return a page that the cleaner accepts, with the demo newspaper's story at `index`."""
    story = load_stories("cs")[index]
    return build_news_page("", story.title, "\n".join(story.paragraphs)).body


def build_redirect(location, status=302, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return StubResponse(status=status, headers={"Location": location, **headers})


def build_rss(*links, item_markup=""):
    items = "".join(f"<item><link>{escape(link)}</link>{item_markup}</item>" for link in links)
    return f'<?xml version="1.0"?><rss version="2.0"><channel>{items}</channel></rss>'


def build_sitemap(*entries, is_index=False):
    """Return a sitemap. Each of `entries` is a URL, optionally followed by a space and its modification date."""
    root, element = ("sitemapindex", "sitemap") if is_index else ("urlset", "url")
    parts = (entry.partition(" ") for entry in entries)
    body = "".join(
        f"<{element}><loc>{url}</loc><lastmod>{modified_date}</lastmod></{element}>" for url, _, modified_date in parts
    )
    return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{body}</{root}>'


def add_sources(db, *locations):
    for location in locations:
        add_source(db, location)
    db.commit()


def run_daily_fetch():
    """Run the fetch tasks of the daily DAG in this process."""
    return crawler.crawl_due_links() if polling.plan_fetch() else {}


def fetch_and_clean():
    """Run the fetch tasks and the clean stage, and return the fetch counts."""
    counts = run_daily_fetch()
    runner.run_stage("clean")
    return counts


def get_article_paths(db, site):
    urls = sorted(execute_sql(db, "SELECT url FROM articles").scalars())
    db.commit()
    return [url.removeprefix(site.url) for url in urls]


def get_stored_urls(db, site=None):
    urls = sorted(execute_sql(db, "SELECT url FROM pages").scalars())
    db.commit()
    return [url.removeprefix(site.url) if site else url for url in urls]
