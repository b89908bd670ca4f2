"""Preloads the code and models that most tasks need, in the process from which tasks are forked."""

from datetime import UTC, datetime
from importlib import import_module

from newsmill.jobs.pipeline import STAGES
from newsmill.records import Page

_TASK_MODULES = ("newsmill.jobs.ingest.inputs", "newsmill.jobs.engine.runner")
_SAMPLE_HTML = b"<html><body><article><h1>Lorem</h1>" + b"<p>Lorem ipsum dolor sit amet, consectetur elit.</p>" * 20


def warm_up() -> None:
    from newsmill.clean import clean
    from newsmill.duplicates.shingles import compute_sketch
    from newsmill.languages import SPOKEN_LANGUAGES
    from newsmill.languages.identification import identify_language
    from newsmill.normalise import normalise

    for module_name in _TASK_MODULES:
        import_module(module_name)
    for stage in STAGES:
        stage.load()
    clean(Page("https://news.example/lorem", datetime.now(UTC), "text/html", _SAMPLE_HTML))  # Also initialises numba.
    identify_language("Lorem ipsum")  # The text has no known stop word, which forces the model to load.
    for language in SPOKEN_LANGUAGES:
        normalise("Lorem 2 ipsum.", language)  # Compiles the rules and loads the word tables.
    compute_sketch("Lorem ipsum", "la")
