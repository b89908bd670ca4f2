"""Support for the benchmarks that run the `newsmill` command."""

import pytest

from newsmill.demo.newspaper import load_stories
from newsmill.jobs.ingest import archives, inputs
from newsmill.jobs.topics import retrain
from newsmill.local.services import open_corpus_url
from tests.support import build_news_page, build_warc, run_all_stages


def write_archive(directory, stories):
    """Write `stories`, dated March 2011 as `benchmarks.commands` expects, to a WARC file in the new `directory`."""
    pages = [
        build_news_page(
            f"https://listy.example/{index}", story.title, "\n".join(story.paragraphs), [story.tag], "2011-03-25"
        )
        for index, story in enumerate(stories)
    ]
    directory.mkdir()
    (directory / "news.warc.gz").write_bytes(build_warc(pages))
    return directory / "news.warc.gz"


def load_all_stories():
    """Return 100 stories, since `benchmarks.commands` requests the article with id 100."""
    return [*load_stories("cs"), *load_stories("hu"), *load_stories("hu")[:4]]


def _run_dag_jobs(command, input_paths):
    with open_corpus_url() as url, pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEWSMILL_DATABASE_URL", url)
        if command == "retrain":
            for retraining_id in retrain.collect("benchmark"):
                for run_step in (retrain.train, retrain.evaluate, retrain.promote):
                    run_step(retraining_id)
        elif input_paths:
            inputs.plan_import("benchmark", inputs.build_params(list(map(str, input_paths))))
            archives.import_files("benchmark", 0)
        run_all_stages()


def create_in_process_runner(newsmill, capfd):
    """Return a replacement for `run_newsmill` that starts no process, and calls the DAGs' jobs without Airflow."""

    def run_in_process(command, *arguments):
        if command == "up":
            return ""
        benchmark_output = capfd.readouterr().out  # The `newsmill` fixture discards earlier output.
        if command in ("run", "retrain"):
            _run_dag_jobs(command, arguments)
            command, arguments = "status", ()
        result = newsmill(command, *arguments)
        assert result.code == 0, (command, arguments, result.err)
        print(benchmark_output, end="")
        return result.out

    return run_in_process
