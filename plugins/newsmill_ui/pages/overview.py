"""The overview page: corpus counts, stage backlogs and recent failures."""

from fastapi import APIRouter, Request, Response

from newsmill.jobs.pipeline import STAGES
from newsmill.store import work_queue
from newsmill.store.corpus import activity
from newsmill.store.corpus.counts import count_pages
from newsmill.store.ingest.link_retries import retry_failed_links
from newsmill.store.topics.assignments import get_latest_day
from newsmill_ui.fields import Id
from newsmill_ui.rendering import Db, commit_and_redirect, render_page

router = APIRouter()
_CHART_DAY_COUNT, _MAX_FAILURES = 90, 20


@router.get("/")
def show_overview(request: Request, db: Db) -> Response:
    latest_day = get_latest_day(db)
    return render_page(
        request,
        "overview",
        counts=count_pages(db),
        daily_counts=activity.count_articles_by_day(db, latest_day, _CHART_DAY_COUNT) if latest_day else [],
        stages=[stage.name for stage in STAGES],
        backlog=work_queue.count_backlog(db),
        speeds=activity.get_stage_speeds(db),
        failures=activity.list_recent_failures(db, _MAX_FAILURES),
    )


@router.post("/failures/retry")
def retry_all_failures(request: Request, db: Db) -> Response:
    retry_failed_links(db)
    work_queue.retry_failures(db)
    return commit_and_redirect(request, db, "/", "retried")


@router.post("/failures/{page_id}/retry")
def retry_page_failures(request: Request, db: Db, page_id: Id) -> Response:
    work_queue.retry_failures(db, page_id)
    return commit_and_redirect(request, db, "/", "retried")
