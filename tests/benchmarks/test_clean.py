import gzip
import json
import warnings
from importlib import import_module

import pytest
from urllib3.exceptions import DependencyWarning

from newsmill.records import Article
from tests.support import build_news_page, build_warc

TITLE = "Kraj koupí nové vlaky"
TEXT = """Kraj koupí dvanáct nových vlaků, které budou od příštího roku jezdit mezi okresními městy.
Podle hejtmana jsou dnešní soupravy staré přes čtyřicet let a jejich opravy se už nevyplatí.
Cestující se mohou těšit na klimatizaci, zásuvky a také na širší dveře pro kočárky a kola."""


@pytest.fixture
def benchmark():
    # trafilatura imports urllib3's optional SOCKS support, which warns if PySocks is missing.
    with warnings.catch_warnings(action="ignore", category=DependencyWarning):
        return import_module("benchmarks.clean")


def test_main_prints_scores_and_speed(benchmark, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(benchmark, "FOLD_COUNT", 2)
    pages = [build_news_page(f"https://site{index}.example/a", TITLE, TEXT, ["vlaky"]) for index in range(40)]
    annotation = {"text": TEXT, "title": TITLE, "published": "2024-06-19", "keywords": ["vlaky"]}
    (directory := tmp_path / "news").mkdir()
    (directory / "a.warc.gz").write_bytes(build_warc(pages))
    (directory / "a.gold.jsonl.gz").write_bytes(gzip.compress(f"{json.dumps(annotation)}\n".encode() * len(pages)))
    benchmark.main([directory])
    output = capsys.readouterr().out
    for metric in ("text", "kept", "title", "date", "keywords"):
        assert f"| news | {metric} | 1.000 |" in output
    assert "| trafilatura | Ratio |" in output


def test_compute_snippet_f1_counts_missing_and_forbidden_snippets(benchmark):
    annotation = {"must_contain": ["nových vlaků", "autobusů"], "must_not_contain": ["Podle hejtmana", "Reklama"]}
    assert benchmark.compute_snippet_f1([(Article(TITLE, TEXT, "cs"), annotation)]) == 0.5
