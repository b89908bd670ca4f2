"""Benchmark the crawler against 20 local hosts, and the import of a directory of `.warc.gz` files.

Usage: python -m benchmarks.collect [DIRECTORY]. The hosts are 127.0.0.1 to 127.0.0.20, which needs Linux.
"""

import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path

from warcio.archiveiterator import ArchiveIterator

from benchmarks.corpus import open_temporary_corpus
from benchmarks.measure import measure_cpu_seconds, print_table
from newsmill.collect.archives.reader import read_pages
from newsmill.jobs.ingest import archives, crawler, inputs, polling
from newsmill.jobs.ingest.sources import add_source
from newsmill.settings import read_settings
from newsmill.store.connection import connect

HOST_COUNT, PAGES_PER_HOST, WORKER_COUNT = 20, 40, 2
_PAGE = b"<html>" + b"".join(b"<p>Paragraph %d of the article.</p>" % number for number in range(5500))


class Host(ThreadingHTTPServer):
    def __init__(self, number: int, page_count: int) -> None:
        super().__init__((f"127.0.0.{number}", 0), Handler)
        self.feed_url = f"http://127.0.0.{number}:{self.server_port}/rss"
        items = "".join(f"<item><link>/{index}</link></item>" for index in range(page_count))
        self.feed_body = f"<rss><channel>{items}</channel></rss>".encode()
        self.request_times: list[float] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    server: Host

    def do_GET(self) -> None:
        self.server.request_times.append(time.monotonic())
        self.send_response(200)
        self.end_headers()
        self.wfile.write({"/robots.txt": b"", "/rss": self.server.feed_body}.get(self.path, _PAGE))

    def log_message(self, *_: object) -> None:
        pass


def measure_crawler(host_count: int = HOST_COUNT, pages_per_host: int = PAGES_PER_HOST) -> None:
    hosts = [Host(number, pages_per_host) for number in range(1, host_count + 1)]
    with connect() as db:
        for host in hosts:
            add_source(db, host.feed_url)
        db.commit()
    polling.plan_fetch()
    delay_seconds = read_settings().host_delay
    start_time = time.monotonic()
    with ThreadPoolExecutor(WORKER_COUNT) as workers:
        page_count = sum(
            counts.get("pages", 0) for counts in workers.map(crawler.crawl_due_links, [None] * WORKER_COUNT)
        )
    seconds = time.monotonic() - start_time
    for host in hosts:
        host.shutdown()
        host.server_close()
    intervals = [
        next_request_time - request_time
        for host in hosts
        for request_time, next_request_time in pairwise(host.request_times)
    ]
    header = ("Pages", "Pages a second", "Shortest gap at a host, s", "Gaps under the delay")
    violation_count = sum(interval < delay_seconds for interval in intervals)
    print_table(header, [(page_count, page_count / seconds, min(intervals), violation_count)])


def measure_import(directory: Path) -> None:
    def read_with_warcio() -> None:
        for path in directory.glob("*.warc.gz"):
            with path.open("rb") as stream:
                for record in ArchiveIterator(stream):
                    record.content_stream().read()

    sizes = [len(page.body) for page in read_pages(directory)]
    inputs.plan_import("benchmark", {"inputs": [str(directory)]})
    methods = {
        "warcio, reading": read_with_warcio,
        "newsmill, reading": lambda: sum(1 for _ in read_pages(directory)),
        "newsmill, reading and storing": lambda: archives.import_files("benchmark"),
    }
    print(f"{len(sizes):,} pages of {sum(sizes) / len(sizes) / 1000:.0f} kB")
    print_table(
        ("", "Pages a CPU-second"),
        [(name, len(sizes) / measure_cpu_seconds(method)) for name, method in methods.items()],
    )


def main() -> None:
    os.environ["NEWSMILL_HOST_DELAY"] = "1"
    with open_temporary_corpus():
        measure_crawler()
        for directory in sys.argv[1:]:
            measure_import(Path(directory))


if __name__ == "__main__":
    main()
