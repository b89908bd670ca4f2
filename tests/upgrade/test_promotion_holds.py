from alembic import command
from alembic.config import Config

from newsmill.store import schema
from newsmill.store.connection import connect, execute_sql
from newsmill.store.topics.retrainings import list_held_languages


def test_migration_adds_hold_for_rolled_back_model(new_corpus):
    with connect(new_corpus("template0"), apply_migrations=False) as db:
        config = Config(attributes={"connection": db})
        config.set_main_option("script_location", str(schema._MIGRATIONS_DIRECTORY))
        command.upgrade(config, "0002")
        for language, is_active in (("cs", False), ("hu", True)):
            statement = """
                WITH model AS (INSERT INTO resources (kind, language, data, details, is_active)
                               VALUES ('topics', :language, '', '{}', :is_active) RETURNING id)
                INSERT INTO retrainings (run_id, language, labelled_count, state, candidate_model_id)
                SELECT 'run', :language, 50, 'promoted', id FROM model"""
            execute_sql(db, statement, language=language, is_active=is_active)
        command.upgrade(config, "head")
        assert list_held_languages(db) == ["cs"]
