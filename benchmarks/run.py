"""Print the tables of docs/speed.md.

python benchmarks/run.py [--seed N] [peers] [histories] [worksheet] [workbooks] [reading]
"""

import argparse
import importlib

SECTIONS = ("peers", "histories", "worksheet", "workbooks", "reading")

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("sections", nargs="*", default=SECTIONS)
    parser.add_argument("--seed", type=int, default=2027)
    args = parser.parse_args()
    for section in args.sections:
        importlib.import_module(section).run(args.seed)
