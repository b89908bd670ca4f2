"""The pages that list the corpus's models and show their metrics, and the forms that switch models."""

from typing import Annotated

from fastapi import APIRouter, Path, Request, Response

from newsmill.errors import NewsmillError
from newsmill.jobs.corpus.models import activate_model, activate_shipped_model, find_model, get_model_name, list_models
from newsmill.jobs.topics.active_tree import load_active_tree
from newsmill.local import airflow_internals
from newsmill.local.airflow_config import SKIP_RETRAIN_TRIGGER_KEY
from newsmill.store import work_queue
from newsmill.store.corpus.counts import count_articles_by_language
from newsmill.store.topics import retrainings
from newsmill_ui.access import check_dag_edit_permission
from newsmill_ui.fields import Id
from newsmill_ui.rendering import Db, commit_and_redirect, render_page

router = APIRouter(prefix="/models")
_MAX_RETRAININGS = 10
_RECOMPUTE_DAG_ID = "newsmill_backfill"  # Without inputs, it only recomputes stale layers.

_Language = Annotated[str, Path(pattern="^[a-z]{2,3}$")]


@router.get("")
def show_models(request: Request, db: Db) -> Response:
    models = list_models(db)
    topic_models = [model.resource for model in models if model.resource.kind == "topics"]
    return render_page(
        request,
        "models",
        models=models,
        languages=sorted({*count_articles_by_language(db), *(resource.language for resource in topic_models)}),
        trained_languages={resource.language for resource in topic_models if resource.is_active},
        held_languages=retrainings.list_held_languages(db),
        retrainings=retrainings.list_latest_retrainings(db, _MAX_RETRAININGS),
        backlog=work_queue.count_backlog(db).get("classify", 0),
        get_model_name=get_model_name,
    )


@router.post("/recompute")
def start_recomputation(request: Request, db: Db) -> Response:
    check_dag_edit_permission(request.state.user, _RECOMPUTE_DAG_ID)
    if not airflow_internals.trigger_dag_run(_RECOMPUTE_DAG_ID, {SKIP_RETRAIN_TRIGGER_KEY: True}, request.state.user):
        raise NewsmillError(f"The DAG {_RECOMPUTE_DAG_ID} is paused. Unpause it, or run `newsmill run`.")
    return commit_and_redirect(request, db, "/models", "started")


@router.post("/starter/{language}/use")
def use_starter_model(request: Request, db: Db, language: _Language) -> Response:
    activate_shipped_model(db, "topics", language)
    return commit_and_redirect(request, db, "/models", "promoted")


@router.post("/holds/{language}/release")
def release_hold(request: Request, db: Db, language: _Language) -> Response:
    retrainings.release_hold(db, language)
    return commit_and_redirect(request, db, "/models", "released")


@router.get("/{model_id}")
def show_model(request: Request, db: Db, model_id: Id) -> Response:
    return render_page(request, "model", model=find_model(db, model_id), tree=load_active_tree(db))


@router.post("/{model_id}/use")
def promote_model(request: Request, db: Db, model_id: Id) -> Response:
    activate_model(db, model_id)
    return commit_and_redirect(request, db, "/models", "promoted")
