import pytest

from tests.processes import run_command, start_command, wait_for_result

pytestmark = pytest.mark.slow


def test_run_fails_when_only_source_returns_404(faults, site):
    run_command("sources", "add", f"{site.url}/gone")
    result = wait_for_result(start_command("run"))
    assert (result.code, f"{site.url}/gone: HTTP 404" in result.out) == (1, True)
