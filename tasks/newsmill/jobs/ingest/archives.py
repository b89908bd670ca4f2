"""File import. Pages are committed together with their file offset, so an import can resume after any interruption."""

import logging
import time
from collections import Counter
from contextlib import AbstractContextManager
from datetime import date
from itertools import islice

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from newsmill.collect.archives.jsonl import CONTENT_TYPE as JSONL_CONTENT_TYPE
from newsmill.collect.archives.reader import read_records
from newsmill.collect.http.errors import FetchError, TransientFetchError
from newsmill.errors import NewsmillError
from newsmill.formats.limits import MB
from newsmill.jobs.ingest.locations import OpenFile, open_file
from newsmill.masking import mask_secrets
from newsmill.records import Page, Rejected
from newsmill.settings import read_settings
from newsmill.store import work_queue
from newsmill.store.connection import connect
from newsmill.store.ingest import archives
from newsmill.store.ingest.pages import save_pages
from newsmill.store.ingest.revisions import requeue_revised_pages
from newsmill.urls import is_http_url

log = logging.getLogger(__name__)

MAX_BATCH_BYTES, MAX_BATCH_RECORDS = 24 * MB, 2000
# The minimum work that justifies another task, and the cost of opening a file in equivalent bytes.
_BYTES_PER_SHARD, _FILE_OVERHEAD_BYTES = 16 * MB, 20_000
_MAX_ATTEMPTS = 4


def plan_shards(db: Connection, run_id: str) -> list[int]:
    """Adopt the files of interrupted runs, and return shard indexes in proportion to the work of `run_id`."""
    archives.adopt_abandoned_files(db, run_id)
    db.commit()
    file_count, total_bytes = archives.count_pending_files(db, run_id)
    log.info("%d files to import.", file_count)
    return list(
        range(
            min(
                file_count,
                -(-(total_bytes + file_count * _FILE_OVERHEAD_BYTES) // _BYTES_PER_SHARD),
                read_settings().shards,
            )
        )
    )


def import_files(run_id: str, shard: int = 0) -> dict[str, int]:
    """Import the pending files of `run_id`. Workers may run concurrently.

    Shard 0 starts with the smallest files and the other shards with the largest, so that a huge file neither blocks the
    rest nor starts last. Shard 0 also waits for files that other workers have claimed, and imports them if those
    workers die.
    """
    start_time = time.monotonic()
    with connect() as db:
        worker_id, importer = work_queue.register_worker(db), _Importer(db)
        while True:
            claims = archives.claim_files(db, run_id, worker_id, is_largest_first=shard > 0)
            should_wait = not claims and shard == 0 and archives.count_pending_files(db, run_id)[0]
            db.commit()
            if claims:
                importer.import_claims(claims)
            elif should_wait:
                time.sleep(0.1)
            else:
                break
    page_count, seconds = importer.counts["pages"], time.monotonic() - start_time
    log.info(
        "import: %d pages in %.1f s, %.0f per second. %s",
        page_count,
        seconds,
        page_count / seconds,
        dict(importer.counts),
    )
    return dict(+importer.counts)


def _get_page_date(page: Page) -> date:
    if page.content_type == JSONL_CONTENT_TYPE:
        from newsmill.clean.preextracted import read_preextracted_article

        if published_at := getattr(read_preextracted_article(page), "published", None):
            return date.fromisoformat(published_at[:10])
    return page.fetched_at.date()


class _Importer:
    def __init__(self, db: Connection) -> None:
        self.db = db
        self.counts: Counter[str] = Counter()
        self.pages: list[Page] = []
        self.claims: list[archives.FileClaim] = []  # The claims that `pages` were read from.
        self.batch_bytes = self.record_count = 0

    def import_claims(self, claims: list[archives.FileClaim]) -> None:
        for claim in claims:
            if self.claims and self.claims[-1].source_id != claim.source_id:
                self._commit_batch()
            self.claims.append(claim)
            claim.error_message, claim.has_ended = self._try_import_file(claim), True
            if claim.error_message:
                log.warning("%s", mask_secrets(claim.error_message))
            # Sources are evaluated as a whole, and files adopted from another run must not fail this one.
            is_run_input = claim.is_requested and claim.source_id is None
            self.counts[("failed" if is_run_input else "files not read whole") if claim.error_message else "done"] += 1
        self._commit_batch()

    def _try_import_file(self, claim: archives.FileClaim, attempt: int = 1) -> str | None:
        """Import the file of `claim`, retrying transient errors, and return an error message if it fails."""
        try:
            with self._open_location(claim.location) as file:
                self._import_records(claim, file)
        except SQLAlchemyError:
            raise
        except (FetchError, OSError) as error:
            if isinstance(error, TransientFetchError | ConnectionError | TimeoutError) and attempt < _MAX_ATTEMPTS:
                log.warning("%s: %s. Retrying.", mask_secrets(claim.location), error)
                time.sleep(read_settings().host_delay * 2 ** (attempt - 1))
                return self._try_import_file(claim, attempt + 1)
            if isinstance(error, FileNotFoundError) and claim.source_id and is_http_url(claim.location):
                return None  # The date has no archive, which for a URL is known only after the request.
            return f"Cannot read {claim.location}: {getattr(error, 'strerror', None) or error}."
        except NewsmillError as error:
            return str(error)
        except Exception as error:  # One file must not fail every later run.
            log.exception("%s could not be read.", mask_secrets(claim.location))
            return f"Cannot read {claim.location}: {error!r}."
        return None

    def _open_location(self, location: str) -> AbstractContextManager[OpenFile]:
        if not is_http_url(location):
            return open_file(location)
        from newsmill.jobs.ingest.downloads import open_url

        return open_url(self.db, location)

    def _import_records(self, claim: archives.FileClaim, file: OpenFile) -> None:
        if file.fingerprint is None or file.fingerprint != claim.fingerprint:
            claim.fingerprint, claim.record_offset, claim.is_complete = file.fingerprint, 0, False
        if claim.is_complete:
            return
        records = read_records(file.stream, claim.location, file.url, file.modified_at)
        for record in islice(records, claim.record_offset, None):
            if isinstance(record, Rejected):
                self.counts[f"skipped: {record.reason}"] += 1
            elif claim.date_range and _get_page_date(record) not in claim.date_range:
                self.counts["skipped: outside the days"] += 1
            else:
                self.pages.append(record)
                self.batch_bytes += len(record.body) + len(record.url)
            claim.record_offset += 1
            self.record_count += 1
            if self.batch_bytes >= MAX_BATCH_BYTES or self.record_count >= MAX_BATCH_RECORDS:
                self._commit_batch()
        claim.is_complete = True

    def _commit_batch(self) -> None:
        changed_count = save_pages(self.db, self.pages, self.claims[-1].source_id)
        requeue_revised_pages(self.db, self.pages)
        archives.save_progress(self.db, self.claims)
        self.db.commit()
        self.counts.update({"pages": len(self.pages), "new or changed pages": changed_count})
        self.pages, self.batch_bytes, self.record_count = [], 0, 0
        self.claims = [claim for claim in self.claims if not claim.has_ended]
