"""The `newsmill` command.

Each module in `commands` has a Typer `app` and imports its dependencies inside each command, so that `--help` and the
file commands load neither the database layer nor Airflow.
"""

import gc
import os
import signal
import sys
from importlib import import_module

import typer

from newsmill.cli import groups
from newsmill.errors import NewsmillError
from newsmill.masking import mask_secrets

app = typer.Typer(
    help="Turn news on the web into Czech and Hungarian language-model text, selected by topic.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_CORPUS_COMMAND_MODULES = (
    "demo",
    "corpus",
    "services",
    "sources",
    "export",
    "lm",
    "tree",
    "retrain",
    "models",
    "vocabulary",
    "digest",
)
_FILE_COMMAND_MODULES = ("clean", "normalise", "pronounce", "lemmas", "summaries", "topics", "entities")
for _module_name in (*_CORPUS_COMMAND_MODULES, *_FILE_COMMAND_MODULES):
    app.add_typer(import_module(f"newsmill.cli.commands.{_module_name}").app)
app.add_typer(groups.train_app, name="train")
app.add_typer(groups.evaluate_app, name="evaluate")


def _describe_error(error: Exception) -> str | None:
    """Return a one-sentence message if the user can fix `error`, and None if it is a bug."""
    if isinstance(error, NewsmillError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    if "newsmill.store.connection" in sys.modules:
        from newsmill.store.connection import describe_database_error

        return describe_database_error(error)
    return None


def _configure_allocators() -> None:
    # Arrow's default allocator uses a third more memory, in huge pages that can take longer to clear than the export.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Freeing a block this large raises glibc's mmap threshold, so batches reuse memory without page faults.
    bytes(31 << 20)


def main() -> None:
    for signal_number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(signal_number) is signal.SIG_DFL:  # `nohup` must keep its effect.
            signal.signal(signal_number, signal.default_int_handler)
    # A single BLAS thread is faster on these small arrays, and starts sooner.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _configure_allocators()
    gc.set_threshold(200_000)  # Token lists have no cycles, and scanning them costs a tenth of the run time.
    try:
        app()
    except Exception as error:
        if (message := _describe_error(error)) is None:
            raise
        sys.exit(f"newsmill: {mask_secrets(message)}")
    finally:
        gc.freeze()  # A final collection over numba's objects would take a third of a short command's time.
