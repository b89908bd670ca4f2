"""The FastAPI application: its routes and its error handlers."""

from importlib.resources import files
from typing import Literal
from urllib.parse import urlencode

from fastapi import Depends, FastAPI, Request, Response, status
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from sqlalchemy.exc import DBAPIError
from starlette.exceptions import HTTPException

from newsmill.errors import NewsmillError
from newsmill.jobs.engine.resource_cache import ResourceCache
from newsmill.masking import mask_secrets
from newsmill.store.connection import StoreUnreachableError, describe_database_error
from newsmill_ui.access import check_access
from newsmill_ui.pages import article, articles, models, overview, sources, topics
from newsmill_ui.rendering import get_airflow_root_path, render_page

app = FastAPI(dependencies=[Depends(check_access)], openapi_url=None)
app.state.resource_cache = ResourceCache()  # Shared by all requests, so that each model is loaded once.
for page in (overview, sources, topics, articles, article, models):
    app.include_router(page.router)


@app.get("/static/{name}")
def get_static_file(name: Literal["corpus.css", "frame.js"]) -> Response:
    media_type = "text/css" if name.endswith(".css") else "text/javascript"
    content = files("newsmill_ui").joinpath("static", name).read_bytes()
    return Response(content, media_type=media_type, headers={"Cache-Control": "private, max-age=600"})


@app.exception_handler(HTTPException)
def handle_http_error(request: Request, error: HTTPException) -> Response:
    if error.status_code == status.HTTP_401_UNAUTHORIZED and "text/html" in request.headers.get("accept", ""):
        login_url = f"{get_airflow_root_path(request)}/api/v2/auth/login?{urlencode({'next': request.url.path})}"
        return RedirectResponse(login_url, status.HTTP_303_SEE_OTHER)
    return render_page(request, "error", error.status_code, message=error.detail)


@app.exception_handler(RequestValidationError)
def handle_validation_error(request: Request, error: RequestValidationError) -> Response:
    first_error = error.errors()[0]
    return render_page(
        request, "error", status.HTTP_400_BAD_REQUEST, message=f"{first_error['loc'][-1]}: {first_error['msg']}."
    )


@app.exception_handler(NewsmillError)
def handle_user_error(request: Request, error: NewsmillError) -> Response:
    return render_page(request, "error", status.HTTP_400_BAD_REQUEST, message=mask_secrets(str(error)))


@app.exception_handler(StoreUnreachableError)
@app.exception_handler(DBAPIError)
def handle_database_error(request: Request, error: Exception) -> Response:
    if (message := describe_database_error(error)) is None:
        raise error
    return render_page(request, "error", status.HTTP_503_SERVICE_UNAVAILABLE, message=message)
