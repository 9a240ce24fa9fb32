import pytest

from chartkit.errors import ChartkitError
from chartkit.files import atomic_file, write_atomically


def test_an_existing_file_is_replaced_only_by_force(tmp_path):
    path = tmp_path / "new" / "a.txt"
    write_atomically(path, b"first", force=False)
    with pytest.raises(ChartkitError, match="--force"):
        write_atomically(path, b"second", force=False)
    assert path.read_bytes() == b"first"
    write_atomically(path, b"second", force=True)
    assert path.read_bytes() == b"second"


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "a.txt"
    path.write_bytes(b"old")
    with (
        pytest.raises(ChartkitError, match=r"a\.txt: cannot write: No space"),
        atomic_file(path, force=True) as stream,
    ):
        stream.write(b"half")
        raise OSError(28, "No space left on device")
    assert [(found, found.read_bytes()) for found in tmp_path.iterdir()] == [(path, b"old")]
