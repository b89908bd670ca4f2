"""Test parametrisation from lines of `written = expected`."""

import pytest


def parametrise_table(rows):
    return pytest.mark.parametrize(
        ("written", "expected"), [row.strip().split(" = ") for row in rows.strip().split("\n")]
    )
