"""Health statistics of each source."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Double, Grouping, Select, case, cast, exists, func, select

from newsmill.masking import mask_secrets
from newsmill.store.ingest.diagnosis import SITE_WIDE_WALLS, Diagnosis, PageOutcome, diagnose_pages, read_page_outcomes
from newsmill.store.ingest.sources import HAS_CURRENT_ERROR, IS_FAILING, IS_LISTING_LINK, IS_UNREADABLE, IS_VISIBLE
from newsmill.store.tables import articles, layers, links, pages, source_cookies, sources
from newsmill.urls import is_http_url

RECENT_DAYS = 7
_MAX_SAMPLED_PAGES = 2000  # Bounds the query for a source whose whole history was imported this week.
_IS_RECENT_PAGE = (pages.c.source_id == sources.c.id) & (pages.c.stored_at > func.now() - timedelta(RECENT_DAYS))


@dataclass(frozen=True, slots=True)
class SourceHealth:
    """A source's statistics. The field names are the JSON keys of `newsmill sources list --json`. Tokens are masked."""

    id: int
    location: str
    saved: bool  # False for the input of a single run that has pending links.
    paused: bool
    last_success: datetime | None
    last_error_at: datetime | None
    last_error: str | None  # None unless it occurred since the last poll began.
    new_articles: int  # The count in the last `RECENT_DAYS`.
    rejection_rate: float | None  # Among the newest pages of that period; None if none has been cleaned.
    waiting: int  # The count of pending links.
    listings: list[str]  # The URLs of the feeds and sitemaps that the source links to directly.
    failing: bool  # The last poll failed.
    quiet: bool  # No new page for three days, and for five times the mean interval between pages.
    walled: bool  # The source's own URL or its new pages lead to a wall.
    reason: str | None  # Why the source currently yields no articles.
    example_url: str | None  # A URL to which `reason` applies.
    has_cookie: bool

    @property
    def state(self) -> str:
        flags = {"paused": self.paused, "walled": self.walled, "failing": self.failing, "quiet": self.quiet}
        return next((name for name, is_set in flags.items() if is_set), "ok" if self.last_success else "new")


def _select_rejection_rate() -> Select[Any]:
    newest_first = select(pages.c.id).where(_IS_RECENT_PAGE).order_by(pages.c.stored_at.desc())
    sample = newest_first.limit(_MAX_SAMPLED_PAGES).correlate(sources).subquery()
    rate = cast(func.count(layers.c.rejection_reason), Double) / func.nullif(func.count(), 0, type_=Double)
    return select(rate).join_from(sample, layers, (layers.c.page_id == sample.c.id) & (layers.c.stage == "clean"))


def _select_listing_urls() -> Select[Any]:
    return (
        select(links.c.url)
        .distinct()
        .where(links.c.source_id == sources.c.id, IS_LISTING_LINK, links.c.depth == 1)
        .where(links.c.error_message.is_(None), links.c.fetched_at >= sources.c.polled_at)
        .order_by(links.c.url)
        .limit(10)
    )


def _select_is_quiet() -> Select[Any]:
    newest_first = select(pages.c.stored_at).where(pages.c.source_id == sources.c.id).order_by(pages.c.stored_at.desc())
    stored_at = newest_first.limit(20).correlate(sources).subquery().c.stored_at
    time_span, interval_count = func.max(stored_at) - func.min(stored_at), func.greatest(func.count() - 1, 1)
    # SQLAlchemy's interval type has no multiplication or division operators.
    max_idle_time = func.greatest(timedelta(3), Grouping(time_span).op("*")(5).op("/")(interval_count))
    return select(func.now() - func.coalesce(func.max(stored_at), sources.c.added_at) > max_idle_time)


def _parse_error(error_message: str) -> Diagnosis:
    """Split `error_message`, which for a crawled source has the form `URL: reason`."""
    url, _, reason = error_message.partition(": ")
    return Diagnosis(reason, url) if is_http_url(url) and reason else Diagnosis(error_message, None)


def _build_health(row: dict[str, Any], outcomes: list[PageOutcome]) -> SourceHealth:
    location, last_error = row["location"], row["last_error"]
    if row.pop("is_unreadable"):
        diagnosis: Diagnosis | None = _parse_error(last_error)
        is_walled = _parse_error(last_error).reason.startswith(SITE_WIDE_WALLS)
    else:
        diagnosis = diagnose_pages(outcomes) or (_parse_error(last_error) if row["failing"] else None)
        is_walled = bool(diagnosis and diagnosis.is_wall)
    if row["quiet"] and not diagnosis:
        diagnosis = _parse_error(last_error) if last_error else Diagnosis("no new pages are listed", None)
    masked_fields: dict[str, Any] = {
        "location": mask_secrets(location),
        "last_error": last_error and mask_secrets(last_error),
        "listings": list(map(mask_secrets, row["listings"])),
        "reason": diagnosis and mask_secrets(diagnosis.reason),
        "example_url": diagnosis and diagnosis.example_url and mask_secrets(diagnosis.example_url, location),
    }
    return SourceHealth(**(row | masked_fields), walled=is_walled)


def get_source_health(db: Connection) -> list[SourceHealth]:
    """Return the statistics of each visible source, ordered by id."""
    new_article_count = select(func.count()).join_from(pages, articles, articles.c.page_id == pages.c.id)
    pending_link_count = select(func.count()).where(links.c.source_id == sources.c.id, links.c.state != "done")
    query = select(
        sources.c.id,
        sources.c.location,
        sources.c.is_saved.label("saved"),
        sources.c.is_paused.label("paused"),
        sources.c.last_success_at.label("last_success"),
        case((HAS_CURRENT_ERROR, sources.c.last_error_at)).label("last_error_at"),
        case((HAS_CURRENT_ERROR, sources.c.last_error)).label("last_error"),
        new_article_count.where(_IS_RECENT_PAGE).label("new_articles"),
        _select_rejection_rate().label("rejection_rate"),
        pending_link_count.label("waiting"),
        func.array(_select_listing_urls().scalar_subquery()).label("listings"),
        IS_FAILING.label("failing"),
        _select_is_quiet().label("quiet"),
        IS_UNREADABLE.label("is_unreadable"),
        exists().where(source_cookies.c.source_id == sources.c.id).label("has_cookie"),
    )
    outcomes, rows = read_page_outcomes(db), db.execute(query.where(IS_VISIBLE).order_by(sources.c.id))
    return [_build_health(dict(row), outcomes.get(row.id, [])) for row in rows.mappings()]
