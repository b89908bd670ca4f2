"""The validated types of path, query and form parameters."""

from typing import Annotated

from fastapi import Form, Path, Query

_NO_NUL_PATTERN = r"^[^\x00]*$"  # Postgres rejects U+0000 in text.

Id = Annotated[int, Path(ge=1, lt=2**63)]
QueryText = Annotated[str, Query(max_length=500, pattern=_NO_NUL_PATTERN)]
FormText = Annotated[str, Form(max_length=4000, pattern=_NO_NUL_PATTERN)]
