"""Input limits. Each is above the values of real sites, and exceeding it rejects only the item concerned."""

from newsmill.errors import NewsmillError

MB = 1 << 20

MAX_PAGE_BYTES = 10 * MB
MAX_FEED_BYTES = 10 * MB
MAX_SITEMAP_BYTES = 50 * MB  # The sitemap protocol's own limit.
MAX_SITEMAP_ENTRIES = 200_000  # Four times the protocol's limit.
MAX_ROBOTS_BYTES = 512 * 1024  # RFC 9309 requires 500 KiB and allows the rest to be ignored.
MAX_HEADER_BYTES = MB
MAX_URL_LENGTH = 8000
MAX_XML_DEPTH = 100
MAX_LISTING_DEPTH = 6  # Links from a source through its front page, sitemap indexes and sitemaps.
MAX_REDIRECTS = 10
MAX_PAGES_PER_ARTICLE = 20  # The first page and its `rel=next` pages.
MAX_WAIT_SECONDS = 300  # The longest Crawl-delay or Retry-After that a run waits for.


class TooLargeError(NewsmillError):
    def __init__(self, max_bytes: int) -> None:
        super().__init__(f"larger than the limit of {max_bytes // MB} MB")
