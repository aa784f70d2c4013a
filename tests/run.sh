#!/usr/bin/env bash
# Set up what the tests need, and run them. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

# require COMMAND DESCRIPTION PACKAGE...
require() {
    command -v "$1" >/dev/null && return
    if ! command -v apt-get >/dev/null; then
        echo "The tests need $2. Install it, and put $1 on the PATH." >&2
        exit 1
    fi
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${@:3}" >/dev/null
}
require soffice LibreOffice libreoffice-calc
require npm "Node.js 18 or newer" nodejs npm

[ -d .venv ] || python3 -m venv .venv
.venv/bin/pip install -q -e ".[test]"
.venv/bin/pytest -n auto --maxprocesses 4 --dist loadfile "$@"
