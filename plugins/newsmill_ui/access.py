"""Authorisation and cross-site request checks for the corpus pages."""

from typing import Annotated, Any
from urllib.parse import urlsplit

from fastapi import Depends, HTTPException, Request, status

from newsmill.local import airflow_internals

# This DAG produces the corpus, so its permissions apply to the corpus.
_CORPUS_DAG_ID = "newsmill_daily"

_User = Annotated[Any, Depends(airflow_internals.get_user_dependency())]


def _is_same_origin(request: Request) -> bool:
    """Check the origin headers, which browsers set and scripts cannot. A different port is a different origin."""
    if fetch_site := request.headers.get("sec-fetch-site"):
        return fetch_site == "same-origin"
    return urlsplit(request.headers.get("origin", "")).netloc == request.url.netloc


def check_dag_edit_permission(user: Any, dag_id: str) -> None:
    if not airflow_internals.is_authorised_for_dag(user, "PUT", dag_id):
        raise HTTPException(status.HTTP_403_FORBIDDEN, f"Your role lacks edit permission on the DAG {dag_id}.")


def check_access(request: Request, user: _User) -> None:
    """Authorise `request`. Every route depends on this, and resolving `user` fails without an Airflow login."""
    if not airflow_internals.is_authorised_for_dag(user, "GET", _CORPUS_DAG_ID):
        raise HTTPException(status.HTTP_403_FORBIDDEN, f"Your role lacks read permission on the DAG {_CORPUS_DAG_ID}.")
    request.state.user = user
    request.state.can_edit = airflow_internals.is_authorised_for_dag(user, "PUT", _CORPUS_DAG_ID)
    if request.method in ("GET", "HEAD"):
        return
    check_dag_edit_permission(user, _CORPUS_DAG_ID)
    if not _is_same_origin(request):
        raise HTTPException(status.HTTP_403_FORBIDDEN, f"Cross-origin {request.method} requests are not allowed.")
