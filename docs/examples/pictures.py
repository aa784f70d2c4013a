"""Redraw the pictures of the Board in docs/. Needs LibreOffice, and poppler's pdftoppm.

python docs/examples/pictures.py [FOLDER]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from xl_conformal.cli import main

EXAMPLES = Path(__file__).resolve().parent
# What follows `xl-conformal new BOOK`, as in each guide.
PICTURES = {
    "board": [],
    "organiser": ["--from", EXAMPLES / "registrations.csv", "--editions", EXAMPLES / "events.csv"],
    "planner": ["--from", EXAMPLES / "sales.csv", "--horizon", "12"],
}
FIRST_PAGE = 'pdf:calc_pdf_Export:{"PageRange":{"type":"string","value":"1"}}'
DPI = 96
MARGIN = 12


def run(*command):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE).stdout


def draw(pdf, picture):
    """The page, cropped to what is printed on it."""
    render = ["pdftoppm", "-r", DPI, "-singlefile"]
    _, size, _, pixels = run(*render, "-gray", pdf).split(b"\n", 3)
    width, height = map(int, size.split())
    ys, xs = np.nonzero(np.frombuffer(pixels, np.uint8).reshape(height, width) < 255)
    crop = ["-x", xs.min() - MARGIN, "-W", np.ptp(xs) + 2 * MARGIN]
    crop += ["-y", ys.min() - MARGIN, "-H", np.ptp(ys) + 2 * MARGIN]
    picture.write_bytes(run(*render, "-png", *crop, pdf))


def redraw(folder):
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        books = [work / f"{name}.xlsx" for name in PICTURES]
        for book in books:
            if main(["new", str(book), *map(str, PICTURES[book.stem])]):
                sys.exit(f"Could not make {book.name}.")
        profile = f"-env:UserInstallation={(work / 'profile').as_uri()}"
        run("soffice", profile, "--headless", "--convert-to", FIRST_PAGE, "--outdir", work, *books)
        for book in books:
            picture = folder / f"{book.stem}.png"
            draw(book.with_suffix(".pdf"), picture)
            print(f"Drew {picture}: {picture.stat().st_size // 1000} kB.")


if __name__ == "__main__":
    redraw(Path(sys.argv[1]) if len(sys.argv) > 1 else EXAMPLES.parent)
