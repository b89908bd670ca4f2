import os

import pytest

from benchmarks.homes import run_newsmill, use_home


def test_use_home_overrides_home_and_removes_it(home):
    with use_home() as temporary_home:
        assert os.environ["NEWSMILL_HOME"] == str(temporary_home) != str(home)
        temporary_home.mkdir()
    assert not temporary_home.exists()


def test_run_newsmill_exits_on_failure():
    with pytest.raises(SystemExit, match="newsmill nonesuch failed"):
        run_newsmill("nonesuch")
