"""Writing a file so that a full disk or a kill loses nothing."""

import contextlib
import os
import stat


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """Replace a file's content all at once. Its mode and owner stay, and a symbolic link stays a link."""
    old = os.stat(path) if os.path.exists(path) else None
    if old and not stat.S_ISREG(old.st_mode):  # /dev/stdout or a pipe cannot be replaced
        with open(path, "wb") as stream:
            stream.write(data)
        return
    target = os.path.realpath(path)
    if old:
        os.close(os.open(target, os.O_WRONLY))  # a rename would get round a file's being read-only
    temporary = os.path.join(os.path.dirname(target), f".ptx-ts-{os.urandom(6).hex()}.tmp")
    mode = stat.S_IMODE(old.st_mode) if old else 0o666
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if old:
            if hasattr(os, "chown"):
                with contextlib.suppress(PermissionError):
                    os.chown(temporary, old.st_uid, old.st_gid)
            os.chmod(temporary, mode)
        os.replace(temporary, target)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(temporary)
