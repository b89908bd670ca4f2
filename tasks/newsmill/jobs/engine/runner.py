"""Runs any stage: claims batches, commits each atomically, and records the pages that fail."""

import faulthandler
import logging
import time
import traceback
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from newsmill.jobs.engine import versions
from newsmill.jobs.engine.batch import Batch
from newsmill.jobs.engine.resource_cache import ActiveResources, ResourceCache, ResourceError
from newsmill.jobs.engine.stage import Stage
from newsmill.jobs.pipeline import discard_rejected_pages, get_stage, list_downstream_stages, list_next_stages
from newsmill.records import Rejected
from newsmill.settings import read_settings
from newsmill.store import layers, work_queue
from newsmill.store.connection import StoreUnreachableError, connect, is_server_fault
from newsmill.store.resources import read_active_resource_ids

log = logging.getLogger(__name__)

MAX_ATTEMPTS = 3  # Once in a batch and twice alone.
PAGES_PER_SHARD = 300  # Fewer pages do not justify the start-up time of another task.
_POLL_INTERVAL_SECONDS = 0.1
_MAX_ATTEMPTS_MESSAGE = (
    f"Skipped: this page timed out or crashed its worker {MAX_ATTEMPTS} times. See the task's log for the location."
)


def plan_shards() -> list[int]:
    """Enqueue stale layers, and return one shard index per `PAGES_PER_SHARD` queued pages, up to `NEWSMILL_SHARDS`."""
    with connect() as db:
        versions.enqueue_stale_layers(db)
        db.commit()
        backlog = work_queue.count_backlog(db)
    log.info("Backlog: %s", backlog or "empty")
    return list(range(min(-(-sum(backlog.values()) // PAGES_PER_SHARD), read_settings().shards)))


def run_stage(name: str) -> dict[str, int]:
    """Process the queue of the stage `name` until it is empty, and return the page counts by outcome.

    Any number of workers may run concurrently.
    """
    start_time = time.monotonic()
    with connect() as db:
        counts = _Worker(db, get_stage(name)).drain_queue()
        page_count, seconds = counts.total(), time.monotonic() - start_time
        if page_count:
            work_queue.record_speed(db, name, page_count, seconds)
            db.commit()
    log.info("%s: %d pages in %.1f s, %.0f a second. %s", name, page_count, seconds, page_count / seconds, dict(counts))
    return dict(counts)


def _start_timeout(timeout_seconds: float) -> None:
    """Start the timer of `_exit_on_timeout`, replacing one that is running."""
    faulthandler.dump_traceback_later(timeout_seconds, exit=True, file=2)


@contextmanager
def _exit_on_timeout(timeout_seconds: float) -> Iterator[None]:
    """Dump the stack and exit if the block exceeds `timeout_seconds`. A signal handler cannot interrupt native code."""
    _start_timeout(timeout_seconds)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()


class _Worker:
    def __init__(self, db: Connection, stage: Stage) -> None:
        self.db, self.stage = db, stage
        self.implementation = stage.load()
        self.timeout_seconds = read_settings().batch_seconds
        self.id = work_queue.register_worker(db)
        self.resource_cache = ResourceCache()
        self.counts: Counter[str] = Counter()

    def drain_queue(self) -> Counter[str]:
        try:
            for claims in self._claim_batches():
                page_ids_by_language = defaultdict(list)
                for claim in claims:
                    if claim.attempt_count > MAX_ATTEMPTS:
                        self._record_failure(claim.page_id, _MAX_ATTEMPTS_MESSAGE)
                    else:
                        page_ids_by_language[claim.language].append(claim.page_id)
                for language, page_ids in page_ids_by_language.items():
                    self._process_pages(page_ids, language)
        except BaseException:
            self._release_claims()
            raise
        return self.counts

    def _claim_batches(self) -> Iterator[list[work_queue.Claim]]:
        last_page_id = 0  # Avoids rescanning the finished part of the queue for each batch.
        while True:
            if not last_page_id:
                work_queue.release_abandoned_claims(self.db, self.stage.name)
            claims = work_queue.claim_pages(self.db, self.stage.name, self.id, self.stage.batch_size, last_page_id)
            has_work = bool(claims) or work_queue.has_work(self.db, self.stage.name)
            self.db.commit()
            if claims:
                yield claims
            elif not has_work:
                return
            elif not last_page_id:
                # Other workers have claimed the rest. Waiting lets this run's later stages see their results, and
                # lets this worker take over if they crash.
                time.sleep(_POLL_INTERVAL_SECONDS)
            last_page_id = claims[-1].page_id if claims else 0

    def _process_pages(self, page_ids: list[int], language: str) -> None:
        """Process `page_ids` as one batch. If that raises, bisect the batch to isolate the failing pages."""
        try:
            while not self._try_batch(page_ids, language):
                log.info("A resource of stage %s changed during the batch; repeating the batch.", self.stage.name)
        except Exception as error:
            if is_server_fault(error) or isinstance(error, ResourceError):
                raise
            self.db.rollback()
            if len(page_ids) == 1:
                self._record_failure(page_ids[0], traceback.format_exc())
                return
        else:
            return
        midpoint = len(page_ids) // 2
        self._process_pages(page_ids[:midpoint], language)
        self._process_pages(page_ids[midpoint:], language)

    def _try_batch(self, page_ids: list[int], language: str) -> bool:
        """Run the stage on `page_ids` and commit. Roll back and return False if its version changed meanwhile."""
        resources = ActiveResources.read(self.db, language, self.resource_cache)
        batch = Batch(self.db, page_ids, resources, partial(_start_timeout, self.timeout_seconds))
        version = versions.get_version(self.stage, language, batch.resources.active_ids)
        with _exit_on_timeout(self.timeout_seconds):
            outputs = self.implementation.run(batch)
            if self.implementation.index is None:
                outputs = map(layers.encode_result, outputs)
            results = dict(zip(page_ids, outputs, strict=True))
        claimed_ids = work_queue.complete_claims(self.db, self.stage.name, self.id, page_ids)
        if version != versions.get_version(self.stage, language, read_active_resource_ids(self.db)):
            self.db.rollback()
            return False
        results = {page_id: result for page_id, result in results.items() if page_id in claimed_ids}
        if results:
            with _exit_on_timeout(self.timeout_seconds):
                self._save_results(batch, version, results)
        self.db.commit()
        self.counts.update(
            f"rejected: {result.reason}" if isinstance(result, Rejected) else "done" for result in results.values()
        )
        return True

    def _save_results(self, batch: Batch, version: str, results: dict[int, object]) -> None:
        name, db = self.stage.name, self.db
        changed_ids = layers.save_layers(db, name, version, results)
        if self.stage.shares_model:
            changed_ids = list(results)
        accepted_results = {
            page_id: results[page_id] for page_id in changed_ids if not isinstance(results[page_id], Rejected)
        }
        # Downstream layers derive from the old result, and must never be read together with the new one.
        layers.delete_layers(db, list_downstream_stages(name), changed_ids)
        work_queue.dequeue_pages(db, list_downstream_stages(name), changed_ids)
        if rejected_ids := [page_id for page_id in changed_ids if page_id not in accepted_results]:
            discard_rejected_pages(db, rejected_ids)
        work_queue.enqueue_pages(db, list_next_stages(name), list(accepted_results))
        if accepted_results and self.implementation.index:
            self.implementation.index(batch, accepted_results)

    def _record_failure(self, page_id: int, reason: str) -> None:
        if work_queue.complete_claims(self.db, self.stage.name, self.id, [page_id]):
            work_queue.record_failure(self.db, self.stage.name, page_id, reason)
            self.counts["failed"] += 1
            log.warning("Page %d failed: %s", page_id, reason)
        self.db.commit()

    def _release_claims(self) -> None:
        """Release the claims after an error that no page caused. If the store is down, they end with the session."""
        self.db.invalidate()
        with suppress(SQLAlchemyError, StoreUnreachableError), connect() as db:
            work_queue.release_claims(db, self.stage.name, self.id)
            db.commit()
