import os
import signal
import subprocess
import sys

import pytest

from newsmill.errors import NewsmillError
from newsmill.export.output_directory import check_destination, create_directory_atomically


def write_export(output_directory, text):
    with create_directory_atomically(output_directory) as directory:
        (directory / "corpus.txt").write_text(text)


def test_killed_export_leaves_no_output_and_next_export_removes_staging_files(tmp_path):
    script = """if True:
        import os, pathlib, sys
        from newsmill.export.output_directory import create_directory_atomically
        with create_directory_atomically(pathlib.Path(sys.argv[1])) as directory:
            (directory / "half.txt").write_text("half")
            os.kill(os.getpid(), 9)"""
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "out"], check=False).returncode == -signal.SIGKILL
    assert not (tmp_path / "out").exists()
    write_export(tmp_path / "out", "whole")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["corpus.txt", "out"]


def test_export_accepts_identical_and_rejects_different_existing_content(tmp_path):
    write_export(tmp_path / "out", "one")
    write_export(tmp_path / "out", "one")
    with pytest.raises(NewsmillError, match="other content"):
        write_export(tmp_path / "out", "two")
    assert (tmp_path / "out/corpus.txt").read_text() == "one"
    assert os.listdir(tmp_path) == ["out"]


def test_export_preserves_permissions_of_empty_directory(tmp_path):
    (tmp_path / "out").mkdir(mode=0o700)
    write_export(tmp_path / "out", "one")
    assert (tmp_path / "out").stat().st_mode & 0o777 == 0o700


def test_concurrent_export_to_same_directory_fails(tmp_path):
    with create_directory_atomically(tmp_path / "out") as staging_directory:
        with pytest.raises(NewsmillError, match="Another export"):
            write_export(tmp_path / "out", "two")
        assert staging_directory.is_dir()


def test_check_destination_rejects_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(NewsmillError, match="inside it"):
        check_destination(tmp_path, {})
