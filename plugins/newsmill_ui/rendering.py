"""The Jinja environment, and the HTTP responses that the pages return."""

from collections.abc import Iterator
from datetime import datetime
from typing import Annotated
from urllib.parse import urlencode

from fastapi import Depends, Request, status
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from sqlalchemy import Connection

from newsmill.store.connection import connect
from newsmill_ui import charts

# The iframe has Airflow's origin. If crawled text ever bypasses escaping, the policy still blocks scripts and loads.
_RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'self'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_NOTICES = {
    "retried": "Queued again. The next run takes them up.",
    "added": "Source added. The next daily run fetches it.",
    "known": "That source was already there.",
    "paused": "Source paused.",
    "resumed": "Source resumed.",
    "cookie-saved": "Cookie saved. The next run requests the failed links with it.",
    "cookie-deleted": "Cookie deleted.",
    "corrected": "Topics saved. The next retraining learns from them.",
    "withdrawn": "Correction withdrawn.",
    "released": "Hold released. The next retraining may promote its candidate.",
    "started": "A run of newsmill_backfill is recomputing the topics.",
    "promoted": "The model is in use. The next run recomputes the articles.",
}


def _format_timestamp(timestamp: datetime | None) -> str:
    return f"{timestamp:%Y-%m-%d %H:%M} UTC" if timestamp else "never"


_jinja_environment = Environment(
    loader=PackageLoader("newsmill_ui"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_jinja_environment.filters |= {"format_number": "{:,.0f}".format, "format_timestamp": _format_timestamp}
_jinja_environment.tests["http_url"] = lambda url: url.lower().startswith(("http://", "https://"))
_jinja_environment.globals["charts"] = charts


def _open_connection() -> Iterator[Connection]:
    with connect() as db:
        yield db


Db = Annotated[Connection, Depends(_open_connection, scope="function")]


def build_url(request: Request, path: str, **query: object) -> str:
    """Return the URL of the page at `path` under Airflow's mount point, omitting empty `query` values."""
    query_string = urlencode({name: value for name, value in query.items() if value not in (None, "")})
    return f"{request.scope['root_path']}{path}{'?' if query_string else ''}{query_string}"


def get_airflow_root_path(request: Request) -> str:
    return str(request.scope["root_path"]).rpartition("/")[0]


def render_page(
    request: Request, template_name: str, status_code: int = status.HTTP_200_OK, **context: object
) -> HTMLResponse:
    html = _jinja_environment.get_template(f"{template_name}.html").render(
        build_url=lambda path, **query: build_url(request, path, **query),
        airflow_root_path=get_airflow_root_path(request),
        can_edit=getattr(request.state, "can_edit", False),
        notice=_NOTICES.get(request.query_params.get("done", "")),
        **context,
    )
    return HTMLResponse(html, status_code, _RESPONSE_HEADERS)


def commit_and_redirect(request: Request, db: Connection, path: str, notice_key: str) -> RedirectResponse:
    """Commit the transaction, and redirect to `path`, which shows the notice for `notice_key`."""
    db.commit()
    return RedirectResponse(build_url(request, path, done=notice_key), status.HTTP_303_SEE_OTHER)
