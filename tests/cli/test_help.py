import pytest


@pytest.mark.parametrize("group", ["", "train", "evaluate", "sources", "tree", "models", "vocabulary"])
def test_help_has_no_truncated_summary_or_repeated_ellipsis(newsmill, monkeypatch, group):
    monkeypatch.setenv("COLUMNS", "80")
    command_lines = newsmill(*group.split(), "--help").out.partition("Commands:\n")[2].splitlines()
    assert command_lines
    assert [line for line in command_lines if line.endswith("...")] == []
    for line in command_lines:
        usage = newsmill(*group.split(), line.split()[0], "--help").out.partition("\n\n")[0]
        assert usage.partition("[OPTIONS]")[2].count("...") <= 1, usage
