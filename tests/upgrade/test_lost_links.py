from alembic import command
from alembic.config import Config

from newsmill.store import schema
from newsmill.store.connection import connect, execute_sql
from newsmill.store.ingest.pages import compute_alias_keys

# The stored URL and the rejection reason of each page, by key.
PAGES = {
    "article": ("ftp://me:hunter2@a.example/1?token=hunter2", None),
    "moved": ("http://www.a.example/2?token=hunter2", None),
    "notice": ("https://a.example/3", None),
    "wall": ("https://a.example/4", "consent wall"),
    "listing": ("https://a.example/5", "listing"),
}
# The page key, the error message and the expected state of each link, by key.
LINKS = {
    "article": ("article", None, "done"),
    "to moved": ("moved", None, "done"),
    "listing": ("listing", None, "done"),
    "gone": (None, "HTTP 410 Gone", "done"),
    "wall": ("wall", None, "deferred"),
    "to wall": ("wall", None, "deferred"),
    "to listing": ("listing", None, "deferred"),
    "first to notice": ("notice", None, "deferred"),
    "second to notice": ("notice", None, "deferred"),
    "missing": (None, "HTTP 404 Not Found", "deferred"),
    "loop": (None, "more than 10 redirects", "deferred"),
    "forbidden": (None, "robots.txt forbids it", "deferred"),
}


def test_migration_requeues_lost_links_and_removes_credentials(new_corpus):
    with connect(new_corpus("template0"), apply_migrations=False) as db:
        config = Config(attributes={"connection": db})
        config.set_main_option("script_location", str(schema._MIGRATIONS_DIRECTORY))
        command.upgrade(config, "0002")
        execute_sql(db, "INSERT INTO sources (location) VALUES ('https://a.example/rss')")
        for key, (url, reason) in PAGES.items():
            statement = """WITH page AS (INSERT INTO pages (key, url, host) VALUES (:key, :url, '') RETURNING id)
                           INSERT INTO layers (page_id, stage, version, rejection_reason, digest, data)
                           SELECT id, 'clean', '1', :reason, '', :data FROM page"""
            execute_sql(db, statement, key=key, url=url, reason=reason, data=None if reason else b"")
        for key, (page_key, error_message, _) in LINKS.items():
            statement = """INSERT INTO links (key, url, site, source_id, role, depth, hints, state, page_key,
                                              error_message)
                           VALUES (:key, :key, '', 1, 'page', 1, '', 'done', :page_key, :error_message)"""
            execute_sql(db, statement, key=key, page_key=page_key, error_message=error_message)
        schema.migrate_schema(db)
        states = dict(execute_sql(db, "SELECT url, state FROM links").all())
        assert states == {key: expected_state for key, (*_, expected_state) in LINKS.items()}
        assert execute_sql(db, "SELECT url FROM pages WHERE id = 1").scalar() == "ftp://a.example/1?token=***"
        family_key = execute_sql(db, "SELECT family_key FROM page_families WHERE page_id = 2").scalar_one()
        assert bytes(family_key) == compute_alias_keys("https://a.example/2?token=***")[0]
