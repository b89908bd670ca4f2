"""The page that lists the sources with their health states, and adds, pauses and configures them."""

from fastapi import APIRouter, Request, Response

from newsmill.jobs.ingest.sources import add_source, find_source, set_source_cookie
from newsmill.store.ingest.health import RECENT_DAYS, get_source_health
from newsmill.store.ingest.sources import set_cookie, set_paused
from newsmill_ui.fields import FormText, Id
from newsmill_ui.rendering import Db, commit_and_redirect, render_page

router = APIRouter(prefix="/sources")
_UNHEALTHY_STATE_LABELS = {"failing": "Failing", "walled": "Hitting a wall", "quiet": "Gone quiet"}


@router.get("")
def show_sources(request: Request, db: Db) -> Response:
    sources = sorted(get_source_health(db), key=lambda source: source.state not in _UNHEALTHY_STATE_LABELS)
    return render_page(
        request, "sources", sources=sources, unhealthy_state_labels=_UNHEALTHY_STATE_LABELS, recent_days=RECENT_DAYS
    )


@router.post("")
def create_source(request: Request, db: Db, location: FormText) -> Response:
    _, is_new = add_source(db, location)
    return commit_and_redirect(request, db, "/sources", "added" if is_new else "known")


@router.post("/{source_id}/pause")
def pause_source(request: Request, db: Db, source_id: Id) -> Response:
    set_paused(db, source_id, True)
    return commit_and_redirect(request, db, "/sources", "paused")


@router.post("/{source_id}/resume")
def resume_source(request: Request, db: Db, source_id: Id) -> Response:
    set_paused(db, source_id, False)
    return commit_and_redirect(request, db, "/sources", "resumed")


@router.post("/{source_id}/cookie")
def save_cookie(request: Request, db: Db, source_id: Id, cookie: FormText) -> Response:
    set_source_cookie(db, find_source(db, str(source_id)), cookie)
    return commit_and_redirect(request, db, "/sources", "cookie-saved")


@router.post("/{source_id}/cookie/delete")
def delete_cookie(request: Request, db: Db, source_id: Id) -> Response:
    set_cookie(db, source_id, None)
    return commit_and_redirect(request, db, "/sources", "cookie-deleted")
