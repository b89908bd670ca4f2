"""The task of `newsmill_export`: writes the export or language model that the DAG's form describes."""

import logging
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from newsmill.errors import NewsmillError
from newsmill.export.options import MODEL_FORMAT, ExportOptions, parse_case
from newsmill.jobs.export.exporter import export_corpus
from newsmill.jobs.export.manifests import Manifest
from newsmill.jobs.export.selection import SelectionRequest
from newsmill.lm.options import ModelOptions
from newsmill.progress import create_line_handler, use_progress_handler
from newsmill.settings import read_settings
from newsmill.store.connection import connect

log = logging.getLogger(__name__)

_CORPUS_FIELDS = ("gzip", "split", "keep")
_MODEL_FIELDS = ("order", "max_ngrams", "max_words", "min_count", "vocabulary", "phones", "dictionary")


def export_from_form(form: Mapping[str, Any], run_id: str) -> dict[str, object]:
    """Relative paths in `form` are resolved against `NEWSMILL_EXPORTS`. A missing or blank field has its default."""
    settings = read_settings()
    exports_directory = settings.exports or settings.home / "exports"

    def get_path(name: str) -> Path | None:
        value = (form.get(name) or "").strip()
        return exports_directory / Path(value).expanduser() if value else None

    def get_list(name: str) -> list[str]:
        return [entry for entry in form.get(name) or () if entry.strip()]

    output_directory = get_path("out") or exports_directory / re.sub(r"[^\w-]+", "-", run_id)
    request = SelectionRequest(
        language=(form.get("language") or "").strip().lower() or None,
        topics=get_list("topics"),
        excluded_topics=get_list("excluded"),
        min_score=form.get("min_score"),
        since=form.get("since"),
        until=form.get("until"),
        sources=get_list("sources"),
        entities=get_list("entities"),
        sample_path=get_path("like"),
        topic_sample_path=get_path("topics_of"),
        word_count=form.get("words"),
    )
    is_model = form["format"] == MODEL_FORMAT
    if unused_fields := [name for name in (_CORPUS_FIELDS if is_model else _MODEL_FIELDS) if form.get(name)]:
        raise NewsmillError(
            f'The format "{form["format"]}" does not use these fields: {", ".join(unused_fields)}. Clear them.'
        )
    with connect() as db, use_progress_handler(create_line_handler(log.info)):
        if is_model:
            from newsmill.jobs.export.language_model import build_language_model
            from newsmill.pronunciation.phone_sets import IPA, X_SAMPA

            values = {name: form.get(name) for name in ("order", "max_ngrams", "max_words", "min_count")}
            values |= {"case": form.get("case") and parse_case(form["case"]), "vocabulary_path": get_path("vocabulary")}
            phones = (form.get("phones") or "").strip().lower()
            values["phones"] = (phones or None) if phones in ("", IPA, X_SAMPA) else str(get_path("phones"))
            values["dictionary_path"] = get_path("dictionary")
            model_options = ModelOptions(**{name: value for name, value in values.items() if value is not None})
            manifest = build_language_model(db, output_directory, request, model_options)
        else:
            options = ExportOptions.parse(
                form["format"], bool(form.get("gzip")), form.get("split"), get_list("keep"), form.get("case")
            )
            manifest = export_corpus(db, output_directory, request, options)
    _log_manifest(output_directory, manifest)
    return {"folder": str(output_directory), "articles": manifest["articles"], **manifest["articles_left_out"]}


def _log_manifest(output_directory: Path, manifest: Manifest) -> None:
    log.info("Wrote %s", output_directory)
    for name, value in manifest.items():
        log.info("%s: %s", name, value)
