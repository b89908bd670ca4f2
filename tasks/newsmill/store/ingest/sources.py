"""Queries on the user's sources and the outcome of their last poll."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from datetime import date, datetime, timedelta

from sqlalchemy import Boolean, Connection, case, delete, exists, false, func, literal_column, select, true, update
from sqlalchemy.dialects.postgresql import insert

from newsmill.collect.http.cookies import SourceCookie
from newsmill.masking import mask_secrets
from newsmill.store.connection import sanitise_text
from newsmill.store.tables import links, source_cookies, sources


@dataclass(frozen=True, slots=True)
class Source:
    id: int
    location: str
    is_paused: bool
    since: date | None
    added_at: datetime
    last_success_at: datetime | None


_SOURCE_COLUMNS = [sources.c[field.name] for field in fields(Source)]
# The comparisons with true and false let the planner use the expression index `links_by_source`.
IS_PAGE_LINK = (links.c.role == "page") == true()
IS_LISTING_LINK = (links.c.role == "page") == false()
# An unsaved source is listed while it has pending links, so that the user can stop daily runs from fetching them.
IS_VISIBLE = sources.c.is_saved | exists().where(links.c.source_id == sources.c.id, links.c.state != "done")
CONTINUATION_ERROR_PREFIX = "continuation page"  # Such an error follows a first page that was stored.
_PAGE_ERROR = case((~links.c.error_message.startswith(CONTINUATION_ERROR_PREFIX), links.c.error_message))
_POLLED_PAGES = (
    select(_PAGE_ERROR.label("error_message"))
    .where(links.c.source_id == sources.c.id, IS_PAGE_LINK, links.c.fetched_at >= sources.c.polled_at)
    # Dead links that an earlier poll enqueued are still retried, but are no evidence of an outage.
    .where((links.c.queued_at >= sources.c.polled_at) | links.c.error_message.is_distinct_from("HTTP 404 Not Found"))
    .order_by(links.c.fetched_at)
    .limit(100)
    .correlate(sources)
    .subquery("polled_pages")
)
HAS_CURRENT_ERROR = func.coalesce(sources.c.last_error_at >= sources.c.polled_at, false())
IS_UNREADABLE = HAS_CURRENT_ERROR & func.coalesce(sources.c.last_success_at < sources.c.polled_at, true())
# Since the last poll, either no listing could be read, or at least five pages were requested and all failed.
IS_FAILING = IS_UNREADABLE | (
    HAS_CURRENT_ERROR
    & select((func.count() >= 5) & (func.count() == func.count(_POLLED_PAGES.c.error_message))).scalar_subquery()
)


def add_source(db: Connection, location: str, since: date | None = None, is_saved: bool = True) -> tuple[Source, bool]:
    """Insert a source, and return it with a flag that is true if it is new.

    For an existing source, this only updates `since` and resumes an unsaved one.
    """
    statement = insert(sources).values(location=location, is_saved=is_saved, since=since)
    upsert = statement.on_conflict_do_update(
        index_elements=[func.md5(sources.c.location), sources.c.is_saved],
        set_={
            "since": func.coalesce(statement.excluded.since, sources.c.since),
            "is_paused": sources.c.is_paused & sources.c.is_saved,
        },
    ).returning(*_SOURCE_COLUMNS, literal_column("xmax = 0", Boolean).label("is_new"))
    row = dict(db.execute(upsert).mappings().one())
    is_new = row.pop("is_new")
    return Source(**row), is_new


def list_saved_sources(db: Connection) -> list[Source]:
    query = select(*_SOURCE_COLUMNS).where(sources.c.is_saved).order_by(sources.c.id)
    return [Source(**row) for row in db.execute(query).mappings()]


def list_visible_sources(db: Connection) -> list[Source]:
    """Return the saved sources, followed by the unsaved ones that have pending links."""
    query = select(*_SOURCE_COLUMNS).where(IS_VISIBLE).order_by(sources.c.is_saved.desc(), sources.c.id)
    return [Source(**row) for row in db.execute(query).mappings()]


def get_unsaved_source_ids(db: Connection, urls: Sequence[str]) -> list[int]:
    """Return the ids of the unsaved sources, the inputs of single runs, whose location is in `urls`."""
    has_location = func.md5(sources.c.location).in_([func.md5(url) for url in urls])
    return list(db.scalars(select(sources.c.id).where(has_location, ~sources.c.is_saved).order_by(sources.c.id)))


def remove_source(db: Connection, source_id: int) -> None:
    """Delete a source and its links. Its pages are kept."""
    db.execute(delete(sources).where(sources.c.id == source_id))


def _update_source(db: Connection, source_id: int, **values: object) -> None:
    db.execute(update(sources).where(sources.c.id == source_id).values(**values))


def set_paused(db: Connection, source_id: int, is_paused: bool) -> None:
    _update_source(db, source_id, is_paused=is_paused)


def set_cookie(db: Connection, source_id: int, cookie: SourceCookie | None) -> None:
    """Replace the cookie of a source, or delete it if `cookie` is None."""
    db.execute(delete(source_cookies).where(source_cookies.c.source_id == source_id))
    if cookie:
        db.execute(insert(source_cookies).values(source_id=source_id, **asdict(cookie)))


def read_cookies(db: Connection) -> dict[int, SourceCookie]:
    """Return the cookies by source id."""
    rows = db.execute(select(source_cookies))
    return {row.source_id: SourceCookie(row.site, row.is_secure, row.header) for row in rows}


def record_poll(db: Connection, source_id: int) -> None:
    _update_source(db, source_id, polled_at=func.clock_timestamp())


def record_success(db: Connection, source_id: int) -> None:
    _update_source(db, source_id, last_success_at=func.clock_timestamp())


def record_error(db: Connection, source_id: int, error_message: str) -> None:
    error_message = mask_secrets(sanitise_text(error_message))
    _update_source(db, source_id, last_error_at=func.clock_timestamp(), last_error=error_message)


def list_poll_errors(db: Connection, source_ids: Sequence[int]) -> list[str]:
    """Return the last error message of each source in `source_ids` whose last poll failed."""
    query = select(sources.c.last_error).where(sources.c.id.in_(source_ids), IS_FAILING).order_by(sources.c.id)
    return list(db.scalars(query))


def list_recent_errors(db: Connection, max_age: timedelta) -> list[str]:
    """Return the error messages of active, failing sources that are newer than `max_age`, newest first."""
    query = (
        select(sources.c.last_error)
        .where(~sources.c.is_paused, sources.c.last_error_at > func.now() - max_age, IS_FAILING)
        .order_by(sources.c.last_error_at.desc())
    )
    return list(map(mask_secrets, db.scalars(query)))  # Version 0.1.0 stored them unmasked.
