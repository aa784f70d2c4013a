#!/usr/bin/env bash
# Set up what the tests need, and run them. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

if ! command -v soffice >/dev/null; then
    if ! command -v apt-get >/dev/null; then
        echo "The tests need LibreOffice. Install it, and put soffice on the PATH." >&2
        exit 1
    fi
    as_root=(env DEBIAN_FRONTEND=noninteractive)
    [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends libreoffice-calc >/dev/null
fi

[ -d .venv ] || python3 -m venv .venv
.venv/bin/pip install -q -e ".[test]"
.venv/bin/pytest -n auto --maxprocesses 4 --dist loadfile "$@"
