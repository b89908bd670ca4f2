"""Backs up the corpus with `pg_dump`, and restores it with `pg_restore`."""

import os
import subprocess
from pathlib import Path

from newsmill.errors import NewsmillError
from newsmill.formats.atomic_write import replace_atomically
from newsmill.local.postgres import get_program_path
from newsmill.store.connection import connect, parse_url
from newsmill.store.maintenance import drop_schema_if_unused, has_tables, update_statistics

_MAGIC_BYTES = b"PGDMP"


def _run_client_program(program_name: str, url: str, *options: str) -> None:
    parsed_url = parse_url(url)
    # The password is passed in the environment, which other users cannot read.
    password = parsed_url.password or parsed_url.query.get("password")
    environment = os.environ | ({"PGPASSWORD": str(password)} if password else {})
    redacted_url = parsed_url.difference_update_query(["password"])._replace(drivername="postgresql", password=None)
    libpq_url = redacted_url.render_as_string().replace("+", "%20")
    common_options = ["--no-password", "--no-owner", "--no-privileges", f"--dbname={libpq_url}"]
    command = [get_program_path(program_name), *common_options, *options]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, umask=0o077, check=False)
    if result.returncode:
        raise NewsmillError(result.stderr.strip().split("\n")[0] or f"{program_name} was killed.")


def _is_backup(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_MAGIC_BYTES)) == _MAGIC_BYTES


def create_backup(url: str, path: Path) -> None:
    """Write a consistent snapshot of the corpus to `path` atomically. Only an earlier backup is overwritten."""
    if path.exists() and not _is_backup(path):
        raise NewsmillError(f"{path} exists and is not a backup. Choose another path.")
    with connect(url):
        pass
    with replace_atomically(path) as temporary_path:
        options = ("--format=custom", "--compress=1", "--exclude-table-data=source_cookies")  # Cookies are secrets.
        _run_client_program("pg_dump", url, *options, f"--file={temporary_path}")


def restore_backup(url: str, path: Path, is_embedded: bool) -> None:
    """Load the backup at `path` into the empty database at `url` in one transaction, and migrate it."""
    if not _is_backup(path):
        raise NewsmillError(f"{path} is not a file that `newsmill backup` wrote.")
    with connect(url, apply_migrations=False) as db:
        # Any command creates empty tables in a new home. On an external server, the tables may belong to someone else.
        if has_tables(db) and not (is_embedded and drop_schema_if_unused(db)):
            raise NewsmillError("The database is not empty. Restore into a new NEWSMILL_HOME or a new database.")
        db.commit()
    _run_client_program("pg_restore", url, "--single-transaction", str(path.absolute()))
    with connect(url) as db:
        update_statistics(db)
        db.commit()
