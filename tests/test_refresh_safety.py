"""Whatever happens during a refresh, no file is lost, exposed or half written."""

import errno
import os
import shutil
import signal
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from books import history, new_book
from portfolios import portfolio

from xl_conformal import InputError, refresh, saving
from xl_conformal.xlsx.package import Package

FRAME = portfolio(6, 2)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return new_book(tmp_path_factory.mktemp("original"), FRAME[:6])


@pytest.fixture
def book(original, tmp_path):
    return Path(shutil.copy(original, tmp_path))


def python(program, folder):
    return subprocess.Popen([sys.executable, "-c", program], cwd=folder)


def test_refreshes_at_one_instant_all_keep_their_rows(book):
    rows = [FRAME[i : i + 1] for i in range(6, 12)]
    with ThreadPoolExecutor(len(rows)) as pool:
        list(pool.map(lambda row: refresh(book, row), rows))
    assert history(book).Forecast.tolist() == FRAME.forecast.tolist()
    assert list(book.parent.iterdir()) == [book]


def test_the_lock_holds_between_processes_and_through_a_link(tmp_path):
    (tmp_path / "count").write_text("0")
    (tmp_path / "link").symlink_to("count")
    program = """
import pathlib, xl_conformal.saving as saving
path = pathlib.Path("{}")
for _ in range(100):
    with saving.locked(path):
        saving.write_atomically(path, b"%d" % (int(path.read_text()) + 1))
"""
    workers = [python(program.format(name), tmp_path) for name in ("count", "link", "count")]
    assert [worker.wait() for worker in workers] == [0, 0, 0]
    assert (tmp_path / "count").read_text() == "300"


def test_a_refresh_waits_only_so_long(book, monkeypatch):
    monkeypatch.setattr(saving, "LOCK_WAIT_SECONDS", 0.1)
    with saving.locked(book), pytest.raises(InputError, match="Another refresh"):
        refresh(book, FRAME)


def test_a_save_by_someone_else_during_the_refresh_is_kept(book, monkeypatch):
    def saved_meanwhile(package, to_bytes=Package.to_bytes):
        book.write_bytes(b"theirs")
        return to_bytes(package)

    monkeypatch.setattr(Package, "to_bytes", saved_meanwhile)
    with pytest.raises(InputError, match="Someone saved it"):
        refresh(book, FRAME)
    assert book.read_bytes() == b"theirs"


def test_a_read_only_workbook_is_never_replaced(book, cli):
    book.chmod(0o444)
    before = book.read_bytes()
    with pytest.raises(InputError, match="read-only"):
        refresh(book, FRAME)
    assert "read-only" in cli("new", book, "--force").err
    assert not refresh(book).changed and book.read_bytes() == before


def test_a_link_is_followed(book):
    (folder := book.parent / "elsewhere").mkdir()
    (link := folder / "shortcut.xlsx").symlink_to(book)
    (owner := book.with_name("~$book.xlsx")).touch()
    with pytest.raises(InputError, match="open in Excel"):
        refresh(link, FRAME)
    owner.unlink()
    refresh(link, FRAME)
    assert link.is_symlink() and len(history(book)) == len(FRAME)


def test_the_owner_and_mode_are_kept(book):
    if os.geteuid() == 0:
        os.chown(book, 1234, 5678)
    book.chmod(0o660)
    before = book.stat()
    refresh(book, FRAME)
    after = book.stat()
    assert after.st_ino != before.st_ino and after.st_mtime > before.st_mtime
    for part in ("st_uid", "st_gid", "st_mode"):
        assert getattr(after, part) == getattr(before, part)


def test_a_full_disk_leaves_the_old_file_whole(book, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = book.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        refresh(book, FRAME)
    assert book.read_bytes() == before and list(book.parent.iterdir()) == [book]


@pytest.mark.parametrize("during", ["chown", "fsync"])
def test_killed_while_writing_leaves_the_old_file_whole_and_private(during, book):
    book.chmod(0o600)
    before = book.read_bytes()
    FRAME.to_csv(book.with_name("new.csv"), index=False)
    program = (
        f"import os, xl_conformal; os.{during} = lambda *_: os.kill(os.getpid(), 9); "
        "xl_conformal.refresh('book.xlsx', 'new.csv')"
    )
    assert python(program, book.parent).wait() == -signal.SIGKILL
    left = {path.suffix: stat.S_IMODE(path.stat().st_mode) for path in book.parent.glob(".*")}
    assert book.read_bytes() == before and left == {".tmp": 0o600, ".lock": 0o600}
    assert refresh(book, FRAME).changed and not list(book.parent.glob(".*"))


def running_in(group):
    listed = subprocess.run(["ps", "-A", "-o", "pgid=,stat="], capture_output=True, text=True)
    states = (line.split() for line in listed.stdout.splitlines())
    return sum(number == str(group) and state[0] != "Z" for number, state in states)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def test_a_killed_batch_leaves_no_workers(book):
    for name in "bcde":
        shutil.copy(book, book.with_name(f"{name}.xlsx"))
    program = "import os, xl_conformal.cli as c; os.cpu_count = lambda: 2; c.main(['refresh', '.'])"
    # While this is held, the batch cannot finish by itself.
    with saving.locked(book):
        batch = subprocess.Popen([sys.executable, "-c", program], cwd=book.parent, process_group=0)
        assert eventually(lambda: running_in(batch.pid) >= 4)
        batch.kill()
        batch.wait()
        assert eventually(lambda: running_in(batch.pid) == 0)
