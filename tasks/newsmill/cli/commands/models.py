"""The `models` commands."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from newsmill.cli import groups
from newsmill.cli.options import OptionalLanguage
from newsmill.errors import NewsmillError

app = typer.Typer()
models_app = typer.Typer(help="Compare, import and roll back the corpus's models.", no_args_is_help=True)
app.add_typer(models_app, name="models")


@models_app.command("list")
def list_models(language: OptionalLanguage = None) -> None:
    """List the stored models with their metrics."""
    from newsmill.cli.formatting.models import describe_holds, describe_models
    from newsmill.jobs.corpus.models import list_models
    from newsmill.local.services import open_corpus
    from newsmill.store.topics.retrainings import list_held_languages

    with open_corpus() as db:
        models = [model for model in list_models(db) if language in (None, model.resource.language)]
        holds = list(describe_holds(list_held_languages(db), language))
    if models:
        print(*describe_models(models), *holds, sep="\n")
    else:
        print("The corpus uses the shipped models. `newsmill retrain` or `newsmill models import` adds one.")


@models_app.command("show")
def show_model(model_id: Annotated[int, typer.Argument(metavar="ID")]) -> None:
    """Show a model's metrics by topic, beside its baseline's."""
    from newsmill.cli.formatting.models import describe_model
    from newsmill.jobs.corpus.models import find_model
    from newsmill.local.services import open_corpus

    with open_corpus() as db:
        model = find_model(db, model_id)
    print(*describe_model(model), sep="\n")


@models_app.command("use")
def use_model(
    model: Annotated[str, typer.Argument(metavar="ID", help="From the list, or `shipped` for the package's own.")],
    language: OptionalLanguage = None,
    kind: Annotated[Literal["topics", "lemmas", "entities"], typer.Option(help="With `shipped`.")] = "topics",
) -> None:
    """Activate a stored model, or the shipped one."""
    from newsmill.cli.formatting.models import describe_change, describe_holds
    from newsmill.jobs.corpus.models import activate_model, activate_shipped_model, find_model
    from newsmill.local.services import open_corpus
    from newsmill.store.topics.retrainings import list_held_languages

    if not (model.isdecimal() or (model.lower() in ("shipped", "starter") and language)):
        raise NewsmillError("Give a model's number from `newsmill models list`, or `shipped` with --lang.")
    with open_corpus() as db:
        if model.isdecimal():
            resource = find_model(db, int(model)).resource
            language, stale_count = resource.language, activate_model(db, resource.id)
            message = describe_change(f"model {resource.id}", resource.kind, language, stale_count)
        else:
            stale_count = activate_shipped_model(db, kind, str(language))
            message = describe_change("the shipped model", kind, str(language), stale_count)
        holds = list(describe_holds(list_held_languages(db), language))
    print(message, *holds, sep="\n")


@models_app.command("release")
def release_holds(language: OptionalLanguage = None) -> None:
    """Let retraining promote topic models again after a rollback."""
    from newsmill.local.services import open_corpus
    from newsmill.store.topics.retrainings import list_held_languages, release_hold

    with open_corpus() as db:
        languages = [code for code in list_held_languages(db) if language in (None, code)]
        for code in languages:
            release_hold(db, code)
    print(f"Retraining promotes topic models again in {', '.join(languages)}." if languages else "There is no hold.")


@models_app.command("import")
def import_model(file: Annotated[Path, typer.Argument(metavar="M", help="A file from `newsmill train`.")]) -> None:
    """Store a model file in the corpus and activate it."""
    from newsmill.formats.model_file import read_model

    groups.save_or_import_model(read_model(file), None)
