import stat

import pytest

from newsmill.formats.atomic_write import replace_atomically, write_atomically


def test_write_atomically_replaces_existing_file(tmp_path):
    (path := tmp_path / "file").write_bytes(b"old")
    write_atomically(path, b"new")
    assert path.read_bytes() == b"new"
    assert list(tmp_path.iterdir()) == [path]


def test_replace_atomically_sets_mode_before_data_is_written(tmp_path):
    with replace_atomically(path := tmp_path / "file", 0o600) as temporary_path:
        assert stat.S_IMODE(temporary_path.stat().st_mode) == 0o600
        temporary_path.write_bytes(b"new")
        assert not path.exists()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_replace_atomically_keeps_old_file_on_error(tmp_path):
    def write_and_fail():
        with replace_atomically(path) as temporary_path:
            temporary_path.write_bytes(b"new")
            raise OSError("disk full")

    (path := tmp_path / "file").write_bytes(b"old")
    with pytest.raises(OSError, match="disk full"):
        write_and_fail()
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]
