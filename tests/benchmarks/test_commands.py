import json
import sys
from contextlib import nullcontext
from unittest.mock import Mock

import pytest

from benchmarks import commands, growth, homes
from newsmill.demo.newspaper import load_stories
from newsmill.local.airflow import find_free_port
from newsmill.local.services import open_corpus_url
from tests.benchmarks.services import create_in_process_runner, load_all_stories, write_archive

EXPECTED_COMMANDS = {*commands.CORPUS_COMMANDS, *commands.ENQUEUEING_COMMANDS, "newsmill_export, sport", "up", "down"}


def test_commands_times_file_commands(tmp_path, monkeypatch, newsmill, capfd):
    stories = load_stories("cs")[:2]
    archive_path = write_archive(tmp_path / "crawl", stories)
    rows = [{"title": story.title, "text": "\n".join(story.paragraphs)} for story in stories]
    (articles_path := tmp_path / "articles.jsonl").write_text("\n".join(map(json.dumps, rows)))
    monkeypatch.setattr(homes, "run_newsmill", create_in_process_runner(newsmill, capfd))
    monkeypatch.setattr(sys, "argv", ["commands", "--files", str(articles_path), str(archive_path)])
    commands.main()
    command_names = {line.split("`")[1].split()[0] for line in capfd.readouterr().out.splitlines() if "`" in line}
    assert command_names == {"clean", "normalise", "lemmatise", "summarise", "classify", "entities"}


def test_time_home_runs_every_command_without_airflow(tmp_path, home, monkeypatch, newsmill, capfd):
    run_in_process = create_in_process_runner(newsmill, capfd)
    monkeypatch.setattr(homes, "run_newsmill", run_in_process)
    monkeypatch.setattr(commands, "open_airflow", lambda: nullcontext(Mock()))
    monkeypatch.setattr(commands, "run_dag", Mock())
    with open_corpus_url():  # Keeps Postgres running between the commands.
        run_in_process("run", write_archive(tmp_path / "crawl", load_all_stories()))
        command_seconds, page_seconds = commands.time_home(home, tmp_path)
    assert set(command_seconds) == EXPECTED_COMMANDS
    assert tuple(page_seconds) == commands.PAGE_PATHS


@pytest.mark.slow
def test_time_home_runs_on_home_from_growth_with_airflow(tmp_path, home, monkeypatch, capfd):
    write_archive(tmp_path / "crawl", load_all_stories())
    monkeypatch.setenv("NEWSMILL_PORT", str(find_free_port()))
    monkeypatch.setattr(sys, "argv", ["growth", str(tmp_path / "crawl"), "--home", str(home)])
    growth.main()
    assert "\n| 0 | 100 | " in capfd.readouterr().out
    command_seconds, page_seconds = commands.time_home(home, tmp_path)
    assert set(command_seconds) == EXPECTED_COMMANDS
    assert tuple(page_seconds) == commands.PAGE_PATHS
