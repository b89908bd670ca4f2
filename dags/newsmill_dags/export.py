"""Writes a selection of the corpus to a directory on the worker, as `newsmill export` does.
With the format `lm`, it builds a language model, as `newsmill lm` does.

Trigger it and fill in the form; an empty form exports all text. The task's log lists the output files and what was
excluded.

**When it fails**, the last error in the log gives the cause. No partial output is left, and no directory is
overwritten.

- *The selection is empty*, or a topic, source or entity is unknown: trigger it again with other values.
- The output directory already has other content: choose another directory, or remove that one.
- The database or the disk failed: the task retries automatically. If every retry failed, fix the cause and clear it.
"""

from typing import Any

from airflow.sdk import DAG, Param, task

from newsmill.export.casing import Case
from newsmill.export.options import MODEL_FORMAT, ExportFormat
from newsmill.filters.kinds import FilterKind
from newsmill.lm.options import DEFAULT_ORDER, MAX_ORDER, MIN_ORDER
from newsmill_dags.common_tasks import COMMON_DAG_ARGUMENTS, fail_on_user_error

_MODEL_SECTION = "Language model"


def _build_string_param(title: str, description: str, **options: Any) -> Param:
    return Param(None, type=["null", "string"], title=title, description=description, **options)


def _build_list_param(title: str, description: str) -> Param:
    return Param(None, type=["null", "array"], items={"type": "string"}, title=title, description=description)


def _build_integer_param(title: str, description: str, **options: Any) -> Param:
    return Param(None, type=["null", "integer"], title=title, description=description, **{"minimum": 1, **options})


_PARAMS = {
    "out": _build_string_param(
        "Directory", "New or empty, below NEWSMILL_EXPORTS unless absolute. By default named after the run."
    ),
    "language": _build_string_param("Language", "A code such as cs or hu. By default all, in separate files."),
    "topics": _build_list_param("Topics", "A key, name or keyword on each line. Subtopics are included."),
    "excluded": _build_list_param("Topics to exclude", "One on each line."),
    "min_score": Param(None, type=["null", "number"], minimum=0, maximum=1, title="Minimum topic score"),
    "since": _build_string_param("From", "A day, month or year: 2024-03-05, 2024-03 or 2024."),
    "until": _build_string_param("Until", "The last day, month or year."),
    "sources": _build_list_param("Sources", "A host on each line."),
    "entities": _build_list_param("Entities", "A person, organisation or place on each line."),
    "topics_of": _build_string_param(
        "Topics of a text", "The path of a text file on the worker, whose topics are selected."
    ),
    "like": _build_string_param("Sample", "The path of a transcript on the worker. The text most like it is selected."),
    "words": _build_integer_param("Words", "How much text the sample selects. By default the size that fits it best."),
    "format": Param(
        "text",
        type="string",
        enum=[*(export_format.value for export_format in ExportFormat), MODEL_FORMAT],
        title="Format",
        description=f"{MODEL_FORMAT} builds a language model, and needs a language or a sample.",
    ),
    "case": Param(
        None,
        type=["null", "string"],
        enum=[None, *(case.value for case in Case)],
        title="Letter case",
        description="By default original in a corpus, and lower in a language model.",
    ),
    "gzip": Param(False, type="boolean", title="Compress"),
    "split": _build_string_param("Split", "Percentages of train, dev and test, such as 90/5/5."),
    "keep": Param(
        None,
        type=["null", "array"],
        examples=[kind.value for kind in FilterKind],
        title="Keep",
        description="Kinds of text that are filtered out by default, since they do not occur in speech.",
    ),
    "order": _build_integer_param(
        "Order",
        f"The longest n-gram, by default {DEFAULT_ORDER}.",
        minimum=MIN_ORDER,
        maximum=MAX_ORDER,
        section=_MODEL_SECTION,
    ),
    "max_ngrams": _build_integer_param(
        "Maximum n-grams", "Prune by entropy to this many, unigrams included.", section=_MODEL_SECTION
    ),
    "max_words": _build_integer_param(
        "Maximum words", "Keep this many of the most probable words.", section=_MODEL_SECTION
    ),
    "min_count": _build_integer_param(
        "Minimum count", "Keep the words with at least this expected count.", section=_MODEL_SECTION
    ),
    "vocabulary": _build_string_param(
        "Vocabulary", "The path of a word list on the worker, which fixes the words.", section=_MODEL_SECTION
    ),
    "phones": _build_string_param(
        "Phones", "ipa (the default), x-sampa, or the path of a mapping table on the worker.", section=_MODEL_SECTION
    ),
    "dictionary": _build_string_param(
        "Dictionary", "The path of pronunciations on the worker, which override the rules.", section=_MODEL_SECTION
    ),
}


@task(task_id="export")
def export_corpus(params: dict[str, Any] | None = None, run_id: str | None = None) -> dict[str, object]:
    from newsmill.jobs.export.form import export_from_form

    with fail_on_user_error():
        return export_from_form(params or {}, run_id or "export")


with DAG(
    "newsmill_export",
    schedule=None,
    doc_md=__doc__,
    is_paused_upon_creation=False,
    params=_PARAMS,
    **COMMON_DAG_ARGUMENTS,
):
    export_corpus()
