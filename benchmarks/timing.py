"""Time two things in one run, and print a line of a Markdown table."""

import sys
import time
from pathlib import Path

# The seeded histories, the xlwings bridge and the LibreOffice runner are the tests' own.
sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))


def seconds(job, budget=2.0, prepare=lambda: None):
    """The best of as many runs as fit in the budget, up to 50."""
    times = []
    while not times or (sum(times) < budget and len(times) < 50):
        prepare()
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_memory():
    """This process's, in GB, on Linux. getrusage would count its parent's too."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1e6


def shown(duration):
    return f"{duration:.3g} s" if duration >= 1 else f"{duration * 1_000:.3g} ms"


def table(title, *columns):
    print(f"\n## {title}\n\n| {' | '.join(columns)} |\n|{' --- |' * len(columns)}", flush=True)


def line(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def versus(job, ours, peer, theirs):
    ratio = theirs / ours
    line(job, shown(ours), peer, shown(theirs), f"{ratio:,.0f}×" if ratio > 20 else f"{ratio:.2g}×")


def versus_table(title):
    table(title, "Job", "Ours", "Against", "Theirs", "Theirs ÷ ours")
