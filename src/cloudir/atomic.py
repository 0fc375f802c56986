"""Write a file or a folder so that a crash or a full disk never leaves half of it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def replacing(target: Path, series: str | None = None) -> Iterator[Path]:
    """Yield a free path. The file or folder made there becomes `target` if the block succeeds.

    Writers of one target must take turns, because they share that path: this is how the next one
    removes what a killed one left. Targets that get a new name each time share it by `series`.
    A file is flushed to disk. The files inside a folder are not.
    """
    hidden = f".{series or target.name}"
    partial, old = target.with_name(f"{hidden}.partial"), target.with_name(f"{hidden}.old")
    target.parent.mkdir(parents=True, exist_ok=True)
    _remove(partial, old)
    try:
        yield partial
        if partial.is_file():
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
        elif target.is_dir():
            target.rename(old)  # a rename cannot overwrite a folder that holds anything
        partial.replace(target)
        _flush_folder(target.parent)
    finally:
        _remove(partial, old)


def write_atomically(target: Path, content: bytes, is_private: bool = False) -> None:
    with replacing(target) as partial:
        partial.touch(mode=0o600 if is_private else 0o666)
        partial.write_bytes(content)


def copy_atomically(source: Path, target: Path) -> None:
    """A new file is its owner's alone, from its first byte. One that exists keeps its mode."""
    with replacing(target) as partial:
        partial.touch(mode=0o600)
        if target.exists():
            partial.chmod(target.stat().st_mode | 0o600)
        shutil.copyfile(source, partial)


def _flush_folder(folder: Path) -> None:
    """Make a rename survive a power cut. Windows and some network disks cannot do this."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _remove(*paths: Path) -> None:
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
