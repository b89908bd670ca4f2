import json

import kenlm

from tests.processes import find_processes_in, run_command, start_command, wait_for_result


def test_demo_runs_dags_on_real_scheduler(tmp_path, home, newsmill, monkeypatch):
    monkeypatch.setenv("NEWSMILL_DATABASE_URL", "postgresql:///never-used?host=/nonexistent")
    demo_home = tmp_path / "the demo"
    stdout = run_command("demo", "--home", demo_home).out
    assert "napadlo přes noc dvacet pět centimetrů sněhu" in stdout
    assert "huszonöt centiméter hó" in stdout
    assert find_processes_in(demo_home) == []
    assert not home.exists()

    monkeypatch.delenv("NEWSMILL_DATABASE_URL")
    monkeypatch.setenv("NEWSMILL_HOME", str(demo_home))
    counts = json.loads(newsmill("status", "--json").out)
    assert (counts["pages"], counts["articles"], counts["duplicates"], counts["pending"]) == (98, 97, 1, 0)
    assert [reason for reason in counts["rejected"] if "consent" in reason]
    text = "".join(path.read_text() for path in (demo_home / "export").rglob("*.txt"))
    assert "Zítřek začne slunečně".lower() in text.lower()  # From an article without a tag.
    assert "trenér" not in text
    model = kenlm.Model(str(demo_home / "lm/lm.arpa"))
    assert model.score("zítra bude zataženo s deštěm") > model.score("deštěm bude s zítra zataženo") + 3


def test_demo_does_not_delete_unrelated_directory(tmp_path, newsmill):
    (tmp_path / "notes.txt").write_text("mine")
    assert "other than a demo" in newsmill("demo", "--home", tmp_path).err
    assert (tmp_path / "notes.txt").exists()


def test_demo_does_not_delete_home_with_user_sources(home, newsmill):
    newsmill("sources", "add", "a.example", "b.example", "c.example")
    (home / "made-by-newsmill-demo").touch()
    assert "news of your own" in wait_for_result(start_command("demo", "--home", home)).err
    assert "c.example" in newsmill("sources", "list").out
