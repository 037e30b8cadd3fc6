"""From what the user typed to the files that it names."""

import fnmatch
import os
from collections.abc import Iterable, Iterator, Sequence

from ..exceptions import InputError

STDIN = "-"
PTX_GLOBS = ("*.ptx",)
CUDA_GLOBS = ("*.ptx", "*.cu", "*.cuh")


def expand(paths: Iterable[str | os.PathLike[str]], globs: Sequence[str] = PTX_GLOBS) -> Iterator[str]:
    """The files that `paths` name, in order. Folders are searched for `globs`, in any letter case.

    A path that names nothing, or a folder that cannot be listed, is passed on: reading it gives the error.
    """
    for path in paths:
        for found in _unglob(os.fspath(path)):
            if found != STDIN and os.path.isdir(found):
                yield from _search(found, found, globs)
            else:
                yield found


def only_file(path: str, globs: Sequence[str] = PTX_GLOBS) -> str:
    """For a command that takes one input. Raises `InputError` for a folder or glob with more or fewer."""
    files = list(expand([path], globs))
    if len(files) != 1:
        raise InputError(f"this names {len(files)} files, and the command takes one")
    return files[0]


def _unglob(path: str) -> list[str]:
    """Expand a pattern that the shell left alone, as those of Windows do."""
    if os.path.lexists(path) or not any(character in path for character in "*?["):
        return [path]
    import glob

    return sorted(glob.glob(path, recursive=True)) or [path]


def _search(root: str, folder: str, globs: Sequence[str]) -> Iterator[str]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        yield folder
        return
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            yield from _search(root, entry.path, globs)
        # Reading a pipe would hang. A dangling link is worth its error.
        elif _selected(root, entry, globs) and (entry.is_file() or not os.path.exists(entry.path)):
            yield entry.path


def _selected(root: str, entry: os.DirEntry[str], globs: Sequence[str]) -> bool:
    relative = entry.path[len(root) :].lstrip(os.sep).replace(os.sep, "/").lower()
    for glob in map(str.lower, globs):
        subject = relative if "/" in glob.removeprefix("**/") else entry.name.lower()
        if fnmatch.fnmatchcase(subject, glob.removeprefix("**/")) or fnmatch.fnmatchcase(relative, glob):
            return True
    return False
