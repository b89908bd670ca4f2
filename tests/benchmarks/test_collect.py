from benchmarks.collect import measure_crawler, measure_import
from tests.support import build_demo_pages, build_warc


def test_measure_crawler_fetches_all_pages_within_rate_limit(db, monkeypatch, capsys):
    monkeypatch.setenv("NEWSMILL_HOST_DELAY", "0.02")
    measure_crawler(host_count=1, pages_per_host=3)
    page_count, *_, violation_count = capsys.readouterr().out.splitlines()[2].strip("| ").split(" | ")
    assert (page_count, violation_count) == ("3", "0")


def test_measure_import_reports_each_method(db, tmp_path, capsys):
    (tmp_path / "crawl").mkdir()
    (tmp_path / "crawl" / "a.warc.gz").write_bytes(build_warc(build_demo_pages()[:3]))
    measure_import(tmp_path / "crawl")
    output = capsys.readouterr().out
    assert output.startswith("3 pages of ")
    assert all(method in output for method in ("warcio, reading", "newsmill, reading and storing"))
