import os
import signal
import stat

import pytest

from newsmill.local import postgres as postgres_module
from newsmill.local.home import Home
from newsmill.local.postgres import CORPUS_DATABASE, Postgres
from newsmill.local.processes import wait_until
from newsmill.local.services import open_corpus, open_embedded_postgres
from newsmill.store.connection import connect, execute_sql
from newsmill.store.corpus.counts import count_pages
from newsmill.store.ingest.pages import save_pages
from tests.support import build_demo_pages


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("is_unshare_disabled", [False, True])
def test_postgres_is_private_and_preserves_permissions(tmp_path, monkeypatch, is_unshare_disabled):
    if is_unshare_disabled:
        monkeypatch.setitem(postgres_module._UNPRIVILEGED_PREFIX_BY_UID, 0, ["false"])
    (private_directory := tmp_path / "it's private").mkdir(mode=0o700)
    with (
        open_embedded_postgres(Home(private_directory / "new home")) as server,
        connect(server.get_url(CORPUS_DATABASE)) as db,
    ):
        socket_directory = private_directory.joinpath(
            execute_sql(db, "SHOW unix_socket_directories").scalar_one().strip('"')
        )
        assert execute_sql(db, "SHOW listen_addresses").scalar_one() == ""
        assert {
            get_mode(path)
            for path in (private_directory, private_directory / "new home", server.data_directory, socket_directory)
        } == {0o700}
    assert server.get_pid() is None
    assert not socket_directory.exists()


def test_postgres_stops_when_last_user_exits(home):
    first_context, second_context = open_embedded_postgres(Home(home)), open_embedded_postgres(Home(home))
    server = first_context.__enter__()
    second_context.__enter__()
    first_context.__exit__(None, None, None)
    assert server.get_pid()
    second_context.__exit__(None, None, None)
    assert server.get_pid() is None


def test_postgres_recovers_committed_data_after_sigkill(home):
    server = Postgres(Home(home))
    server.start()
    with connect(server.get_url(CORPUS_DATABASE)) as db:
        save_pages(db, build_demo_pages())
        db.commit()
    os.kill(server.get_pid(), signal.SIGKILL)
    assert wait_until(lambda: server.get_pid() is None, 10)
    with open_corpus() as db:
        assert count_pages(db).page_count == 48


def test_down_stops_orphaned_server_and_accepts_missing_home(home, newsmill):
    assert newsmill("down").code == 0
    assert not home.exists()
    server = Postgres(Home(home))
    server.start()
    assert newsmill("down").code == 0
    assert server.get_pid() is None
