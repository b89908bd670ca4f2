import json

import pytest


def test_sources_are_added_listed_paused_and_removed(db, newsmill, tmp_path):
    (tmp_path / "list.txt").write_text("https://b.example/rss\nhttps://A.example\n")
    assert newsmill("sources", "add", "a.example").out == "Added https://a.example/\n"
    assert "Already there: https://a.example/" in newsmill("sources", "add", tmp_path / "list.txt").out
    newsmill("sources", "pause", "https://b.example/rss")
    newsmill("sources", "remove", 1)
    [line] = newsmill("sources", "list", "--json").out.splitlines()
    assert (json.loads(line)["location"], json.loads(line)["state"]) == ("https://b.example/rss", "paused")
    assert "There is no source 1" in newsmill("sources", "resume", 1).err


def test_add_with_invalid_source_adds_nothing(db, newsmill, tmp_path):
    assert "does not exist" in newsmill("sources", "add", "a.example", tmp_path / "gone/{date}.warc.gz").err
    assert "no sources yet" in newsmill("sources", "list").out


def test_add_rejects_missing_list_and_local_feed_file(db, newsmill, tmp_path):
    assert "does not exist" in newsmill("sources", "add", "gone.opml").err
    (tmp_path / "feed.xml").write_text("<rss><link>https://a.example/1</link></rss>")
    assert "is a feed, and not a list" in newsmill("sources", "add", tmp_path / "feed.xml").err


@pytest.mark.parametrize(
    "prefix", ["htps://", "htp://", "ttps://", "https:/", "https//", "https;//", "https://https://"]
)
def test_add_rejects_mistyped_scheme(db, newsmill, prefix):
    assert "Did you mean https://a.example/rss?" in newsmill("sources", "add", f"{prefix}a.example/rss").err
    assert "no sources yet" in newsmill("sources", "list").out


def test_add_rejects_unknown_scheme(db, newsmill):
    assert 'unknown scheme "web"' in newsmill("sources", "add", "web://a.example/rss").err
    assert newsmill("sources", "add", "feed://a.example/rss", "s3://bucket/crawls", "http://hosting:81/").code == 0
