import sys

from benchmarks import growth, homes
from newsmill.demo.newspaper import load_stories
from tests.benchmarks.services import create_in_process_runner, write_archive


def test_growth_prints_steps_and_table_sizes(tmp_path, monkeypatch, newsmill, capfd):
    write_archive(tmp_path / "step", load_stories("cs")[:3])
    for module in (growth, homes):
        monkeypatch.setattr(module, "run_newsmill", create_in_process_runner(newsmill, capfd))
    monkeypatch.setattr(sys, "argv", ["growth", str(tmp_path / "step")])
    growth.main()
    output = capfd.readouterr().out
    assert "\n| 0 | 3 | " in output
    assert "\n| layers | " in output
    assert "\n3 articles of " in output
