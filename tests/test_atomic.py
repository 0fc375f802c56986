import pytest

from cloudir.atomic import replacing, write_atomically


def make_file(path, text):
    path.write_text(text)


def make_folder(path, text):
    path.mkdir()
    (path / text).touch()


def read(path):
    return path.read_text() if path.is_file() else "".join(each.name for each in path.iterdir())


@pytest.mark.parametrize("make", [make_file, make_folder])
def test_the_target_changes_only_when_the_block_succeeds(tmp_path, make):
    target = tmp_path / "target"
    make(target, "old")

    def fail():
        with replacing(target) as partial:
            make(partial, "half")
            raise OSError("No space left")

    with pytest.raises(OSError, match="No space left"):
        fail()
    assert (read(target), list(tmp_path.iterdir())) == ("old", [target])

    with replacing(target) as partial:
        make(partial, "new")
        assert read(target) == "old"
    assert (read(target), list(tmp_path.iterdir())) == ("new", [target])


def test_what_a_killed_writer_left_is_removed_by_the_next_of_its_series(tmp_path):
    with replacing(tmp_path / "monday", series="backup") as left:
        make_folder(left, "whole")
    make_folder(left, "half")

    with replacing(tmp_path / "tuesday", series="backup") as partial:
        make_folder(partial, "whole")

    assert {path.name: read(path) for path in tmp_path.iterdir()} == {
        "monday": "whole",
        "tuesday": "whole",
    }


def test_missing_parents_are_made(tmp_path):
    write_atomically(tmp_path / "new" / "file", b"content")
    assert (tmp_path / "new" / "file").read_bytes() == b"content"
