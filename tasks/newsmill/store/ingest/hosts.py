"""Per-site rate limits, locks and cached robots.txt files, shared by all workers.

The locks are session-level advisory locks, so they are released when their worker's session ends.
"""

from collections.abc import Iterable
from datetime import timedelta

from sqlalchemy import Connection, Interval, Text, bindparam, exists, func, literal, select
from sqlalchemy.dialects.postgresql import ARRAY, insert

from newsmill.store.connection import sanitise_text
from newsmill.store.tables import hosts, robots

MAX_SITES_PER_WORKER = 64
ROBOTS_TTL_SECONDS = 3600
_REQUEST_LOCK, _CRAWL_LOCK = func.hashtext("newsmill request"), func.hashtext("newsmill crawl")

# These run for every request, and building a statement costs more than executing it, so they are built once.
_SITE = bindparam("site_name", type_=Text)
_ACQUIRE_REQUEST_LOCK = select(func.pg_try_advisory_lock(_REQUEST_LOCK, func.hashtext(_SITE)))
_RELEASE_REQUEST_LOCK = select(func.pg_advisory_unlock(_REQUEST_LOCK, func.hashtext(_SITE)))
_CANDIDATE_SITE = func.unnest(bindparam("sites", type_=ARRAY(Text))).column_valued("site")
# The rows are filtered one at a time, so the limit also ends the locking.
_ACQUIRE_CRAWL_LOCKS = (
    select(_CANDIDATE_SITE)
    .where(func.pg_try_advisory_lock(_CRAWL_LOCK, func.hashtext(_CANDIDATE_SITE)))
    .limit(bindparam("max_count"))
)
_REMAINING_SECONDS = func.extract("epoch", hosts.c.next_request_at - func.clock_timestamp())
_SELECT_REMAINING_DELAY = select(_REMAINING_SECONDS).where(hosts.c.site == _SITE)
_INSERT_DELAY = insert(hosts).values(
    site=_SITE, next_request_at=func.clock_timestamp() + bindparam("delay", type_=Interval)
)
_UPSERT_DELAY = _INSERT_DELAY.on_conflict_do_update(
    index_elements=[hosts.c.site],
    set_={"next_request_at": func.greatest(hosts.c.next_request_at, _INSERT_DELAY.excluded.next_request_at)},
)


def add_sites(db: Connection, sites: Iterable[str]) -> None:
    site = func.unnest(literal(sorted(set(sites)), ARRAY(Text))).column_valued("new_site")
    new_sites = select(site).where(~exists().where(hosts.c.site == site))
    db.execute(insert(hosts).from_select(["site"], new_sites).on_conflict_do_nothing())


def acquire_request_lock(db: Connection, site: str) -> bool:
    """Try to become the only worker with a request in flight to `site`, and return whether that succeeded."""
    return bool(db.scalar(_ACQUIRE_REQUEST_LOCK, {"site_name": site}))


def release_request_lock(db: Connection, site: str) -> None:
    db.execute(_RELEASE_REQUEST_LOCK, {"site_name": site})


def acquire_crawl_locks(db: Connection, sites: list[str], max_count: int) -> list[str]:
    """Become the only worker that processes the links of up to `max_count` of `sites`, and return those sites."""
    return list(db.scalars(_ACQUIRE_CRAWL_LOCKS, {"sites": sites, "max_count": max_count})) if sites else []


def release_crawl_lock(db: Connection, site: str) -> None:
    db.execute(select(func.pg_advisory_unlock(_CRAWL_LOCK, func.hashtext(site))))


def get_remaining_delay(db: Connection, site: str) -> float:
    """Return the seconds until the next request to `site` is allowed, or 0 if it is allowed now."""
    return max(float(db.scalar(_SELECT_REMAINING_DELAY, {"site_name": site}) or 0), 0)


def delay_next_request(db: Connection, site: str, delay_seconds: float) -> None:
    """Allow the next request to `site` no sooner than `delay_seconds` from now."""
    db.execute(_UPSERT_DELAY, {"site_name": site, "delay": timedelta(seconds=delay_seconds)})


def get_cached_robots(db: Connection, origin: str) -> str | None:
    """Return the robots.txt of `origin`, or None if it is missing or older than `ROBOTS_TTL_SECONDS`."""
    is_fresh = robots.c.fetched_at > func.now() - timedelta(seconds=ROBOTS_TTL_SECONDS)
    rules: str | None = db.scalar(select(robots.c.rules).where(robots.c.origin == origin, is_fresh))
    return rules


def save_robots(db: Connection, origin: str, rules: str) -> None:
    statement = insert(robots).values(origin=origin, fetched_at=func.now(), rules=sanitise_text(rules))
    updates = {"fetched_at": func.now(), "rules": statement.excluded.rules}
    db.execute(statement.on_conflict_do_update(index_elements=[robots.c.origin], set_=updates))
