"""Retraining on a real scheduler."""

import json

import pytest

from newsmill.demo.newspaper import load_stories
from newsmill.local.airflow import find_free_port
from newsmill.local.services import open_airflow, open_corpus
from newsmill.store.connection import execute_sql
from tests.processes import assert_within_timeout, run_command


@pytest.mark.slow
def test_new_labels_trigger_retraining_except_in_command_line_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("NEWSMILL_PORT", str(find_free_port()))
    monkeypatch.setenv("NEWSMILL_RETRAIN_LABELS", "20")
    rows = (
        {
            "url": f"https://a.example{story.path}",
            "title": story.title,
            "text": "\n".join(story.paragraphs),
            "keywords": [story.tag],
        }
        for story in load_stories("cs")
    )
    (tmp_path / "news.jsonl").write_text("\n".join(map(json.dumps, rows)))

    def count_asset_events():
        return client.call_api("GET", "/assets/events")["total_entries"]

    def list_promoted_run_ids():
        with open_corpus() as db:
            return list(
                execute_sql(db, "SELECT run_id FROM retrainings WHERE state = 'promoted' ORDER BY id DESC").scalars()
            )

    try:
        with open_airflow(is_scheduled=True) as client:
            # The most recent daily and weekly runs start immediately, on an empty corpus.
            assert_within_timeout(lambda: client.call_api("GET", "/dags/~/dagRuns?state=success")["total_entries"] == 2)
            run_command("run", tmp_path / "news.jsonl")
            assert count_asset_events() == 0
            client.call_api("POST", "/dags/newsmill_backfill/dagRuns", {"logical_date": None})
            assert_within_timeout(list_promoted_run_ids)
            assert (count_asset_events(), list_promoted_run_ids()[0].partition("__")[0]) == (1, "asset_triggered")
            assert run_command("retrain").out.startswith("cs: skipped: a comparison needs 20 labelled articles")
    finally:
        run_command("down")
