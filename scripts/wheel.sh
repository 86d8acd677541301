#!/bin/bash
# wheel.sh BUILD: builds a manylinux wheel in dist/.
set -euo pipefail
source "$(dirname "$0")/system.sh"
use_conda "$1"
venv=$(realpath "$1/venv")

"$(dirname "$0")/pip-install.sh" "$venv" auditwheel patchelf
rm -f "$1"-wheel/*.whl
"$venv/bin/pip" wheel --no-deps --wheel-dir "$1-wheel" --config-settings "build-dir=$1-wheel" .
PATH=$venv/bin:$PATH auditwheel repair --wheel-dir dist "$1"-wheel/*.whl
