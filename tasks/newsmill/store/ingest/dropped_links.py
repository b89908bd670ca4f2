"""Links that are not fetched because their URL pattern has yielded only listings."""

from sqlalchemy import Connection, bindparam, exists, select, update

from newsmill.store.tables import articles, links

_MAX_ARTICLE_URLS = 5000
_DROP_LINK = (
    update(links)
    .where(links.c.key == bindparam("link_key"))
    .values(state="done", error_message=None, dropped_pattern=bindparam("pattern"))
)


def drop_link(db: Connection, key: bytes, pattern: str) -> None:
    db.execute(_DROP_LINK, {"link_key": key, "pattern": pattern})


def has_dropped_links(db: Connection, site: str, pattern: str) -> bool:
    return bool(db.scalar(select(exists().where(links.c.site == site, links.c.dropped_pattern == pattern))))


def restore_dropped_links(db: Connection, site: str, pattern: str) -> None:
    is_dropped = (links.c.site == site) & (links.c.dropped_pattern == pattern)
    db.execute(update(links).where(is_dropped).values(state="due", dropped_pattern=None))


def list_recent_article_urls(db: Connection, site: str) -> list[str]:
    query = select(articles.c.url).where(articles.c.host == site).order_by(articles.c.day.desc())
    return list(db.scalars(query.limit(_MAX_ARTICLE_URLS)))
