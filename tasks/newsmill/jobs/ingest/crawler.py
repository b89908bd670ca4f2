"""The crawl loop: fetches due links, concurrently across sites and sequentially within each site."""

import asyncio
import logging
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing

from sqlalchemy import Connection

from newsmill.collect.http.transport import Router
from newsmill.jobs.ingest.crawl_client import CrawlClient
from newsmill.jobs.ingest.link_handler import LinkHandler
from newsmill.settings import read_settings
from newsmill.store.connection import connect
from newsmill.store.ingest import hosts, links

log = logging.getLogger(__name__)

_POLL_INTERVAL_SECONDS = 0.25
_LOG_INTERVAL_SECONDS = 60
_TIME_SLICE_SECONDS = 60  # How long a site keeps its task while other sites wait for one.


def crawl_due_links(source_ids: Sequence[int] | None = None) -> dict[str, int]:
    """Fetch until `source_ids`, or all sources for None, have no due links. Workers may run concurrently."""
    start_time = time.monotonic()
    with connect() as db:
        counts = asyncio.run(_run_scheduler(db, source_ids))
        pending_count = links.count_pending_links(db)
    page_count, seconds = counts.get("pages", 0), time.monotonic() - start_time
    log.info("fetch: %d pages in %.1f s, %.1f per second. %s", page_count, seconds, page_count / seconds, counts)
    log.info("%d links are pending for a later run.", pending_count)
    return counts


async def _run_scheduler(db: Connection, source_ids: Sequence[int] | None) -> dict[str, int]:
    # The threads mostly resolve host names. With one per site, unresponsive DNS servers cannot exhaust the pool.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(hosts.MAX_SITES_PER_WORKER))
    async with aclosing(Router()) as router:
        handler = LinkHandler(db, CrawlClient(db, router))
        await _SiteScheduler(db, handler).run(source_ids)
    return dict(+handler.counts)


class _SiteScheduler:
    """Run one task for each site whose crawl lock this worker holds."""

    def __init__(self, db: Connection, handler: LinkHandler) -> None:
        self.db, self.handler = db, handler
        self.tasks: dict[str, asyncio.Task[None]] = {}
        self.due_sites: set[str] = set()
        self.is_saturated = False

    async def run(self, source_ids: Sequence[int] | None) -> None:
        max_hours = read_settings().fetch_hours
        deadline, next_log_time = time.monotonic() + max_hours * 3600, time.monotonic() + _LOG_INTERVAL_SECONDS
        try:
            while self._start_tasks(links.list_due_sites(self.db, source_ids) if time.monotonic() < deadline else []):
                await self._wait_for_tasks()
                if time.monotonic() > next_log_time:
                    next_log_time += _LOG_INTERVAL_SECONDS
                    log.info("%d sites have due links. Counts: %s", len(self.due_sites), dict(self.handler.counts))
        finally:
            for task in self.tasks.values():
                task.cancel()
            await asyncio.gather(*self.tasks.values(), return_exceptions=True)
        if time.monotonic() >= deadline:
            log.warning("NEWSMILL_FETCH_HOURS (%g) has elapsed. The next run resumes the crawl.", max_hours)

    def _start_tasks(self, sites: list[str]) -> bool:
        """Start a task for each of `sites` that no worker has locked, and return whether any work remains."""
        self.due_sites = set(sites)
        unassigned_sites = [site for site in sites if site not in self.tasks]
        for site in hosts.acquire_crawl_locks(self.db, unassigned_sites, hosts.MAX_SITES_PER_WORKER - len(self.tasks)):
            self.tasks[site] = asyncio.create_task(self._crawl_site(site))
        self.is_saturated = len(self.tasks) == hosts.MAX_SITES_PER_WORKER and not self.due_sites <= self.tasks.keys()
        self.db.commit()
        return bool(sites or self.tasks)

    async def _wait_for_tasks(self) -> None:
        """Wait for one poll interval, and release the crawl locks of finished tasks."""
        if self.tasks:
            await asyncio.wait(self.tasks.values(), timeout=_POLL_INTERVAL_SECONDS, return_when=asyncio.FIRST_EXCEPTION)
        else:
            # Other workers hold the remaining sites. Polling lets this one take over if they die.
            await asyncio.sleep(_POLL_INTERVAL_SECONDS)
        for site in [site for site, task in self.tasks.items() if task.done()]:
            self.tasks.pop(site).result()
            hosts.release_crawl_lock(self.db, site)

    async def _crawl_site(self, site: str) -> None:
        """Process the due links of `site`, including those of other runs, which the crawl lock would block."""
        time_slice_end = time.monotonic() + _TIME_SLICE_SECONDS
        while site in self.due_sites and not (self.is_saturated and time.monotonic() > time_slice_end):
            link = links.get_next_link(self.db, site)
            self.db.commit()
            if link is None:
                return
            await self.handler.process_link(link)
            await asyncio.sleep(0)  # A link that fails immediately never yields, and would starve the other tasks.
