"""Replacing a file so that nothing is lost, exposed or half written."""

import glob
import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .checks.errors import InputError

LOCK_WAIT_SECONDS = 120
_WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def is_read_only(path: Path) -> bool:
    """A rename would get past the file's own permissions, and so would an administrator."""
    return not (path.stat().st_mode & _WRITE_BITS and os.access(path, os.W_OK))


def _unwritable(path: Path, error: OSError) -> InputError:
    return InputError(
        f"{path.name} cannot be written ({error.strerror}). Nothing was changed. "
        "Check that the folder exists, has room, and that the file is not open."
    )


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other refreshes off this file, by whatever link they reach it. They wait their turn."""
    from filelock import FileLock, Timeout

    path = path.resolve()
    marker = path.with_name(f".{path.name}.lock")
    # Whoever may write the file must be able to take over a lock that a crash left behind.
    lock = FileLock(marker, LOCK_WAIT_SECONDS, mode=path.stat().st_mode & 0o666)
    try:
        lock.acquire()
    except Timeout:
        raise InputError("Another refresh is still working on it. Try again later.") from None
    except OSError as error:
        raise _unwritable(path, error) from None
    try:
        for abandoned in path.parent.glob(f".{glob.escape(path.name)}.{'[0-9a-f]' * 8}.tmp"):
            with suppress(OSError):
                abandoned.unlink()
        yield
    finally:
        # Safe while it is held: filelock retries if the file that it has locked is gone.
        with suppress(OSError):
            marker.unlink()
        lock.release()


def _inherit(old: Path, draft: Path) -> None:
    """The owner, group and permissions, as far as this user may give them."""
    status = old.stat()
    if hasattr(os, "chown"):
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):
                os.chown(draft, owner, group)
    shutil.copystat(old, draft)
    if draft.stat().st_gid != status.st_gid:
        # Another group must not get the old one's rights, only those that everyone has.
        mode = stat.S_IMODE(status.st_mode)
        draft.chmod(mode & ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3)


def write_beside(path: Path, names: Iterable[str], data: bytes) -> Path:
    """A new file with the permissions of `path`, under the first of `names` that is free."""
    for new in map(path.resolve().with_name, names):
        made = False
        try:
            with open(new, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                made = True
                _inherit(path, new)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        except FileExistsError:
            continue
        except OSError as error:
            if made:
                new.unlink()
            raise _unwritable(new, error) from None
        return new
    raise InputError(f"There is no free name for a copy of {path.name}. Remove an old copy.")


def write_atomically(path: Path, data: bytes) -> None:
    """Whatever happens, `path` holds the old content or the new, whole."""
    path = path.resolve()
    replacing = path.exists()
    if replacing and is_read_only(path):
        raise InputError(f"{path.name} is read-only. Make it writable, or choose another name.")
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    mode = 0o600 if replacing else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if replacing:
                _inherit(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    except OSError as error:
        raise _unwritable(path, error) from None
    finally:
        with suppress(OSError):
            draft.unlink()
