import sys
from multiprocessing.pool import ThreadPool

import pytest

from benchmarks import homes, pipeline
from newsmill.demo.newspaper import load_stories
from tests.benchmarks.services import create_in_process_runner, write_archive


@pytest.mark.filterwarnings("ignore:SOCKS support in urllib3")  # Emitted when trafilatura is imported.
def test_pipeline_compares_newsmill_with_baseline(tmp_path, monkeypatch, newsmill, capfd):
    write_archive(tmp_path / "crawl", load_stories("cs")[:3])
    for module in (pipeline, homes):
        monkeypatch.setattr(module, "run_newsmill", create_in_process_runner(newsmill, capfd))
    monkeypatch.setattr(pipeline, "Pool", ThreadPool)
    monkeypatch.setattr(sys, "argv", ["pipeline", str(tmp_path / "crawl")])
    pipeline.main()
    output = capfd.readouterr().out
    assert "\n| newsmill run | 3 | " in output
    assert "\n| the usual stack | 3 | " in output
