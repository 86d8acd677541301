#!/bin/bash
# pip-install.sh VENV ARGUMENT...: `pip install` in a virtual environment, which is created if need be.
set -euo pipefail
source "$(dirname "$0")/system.sh"

if [[ ! -x $1/bin/pip ]]; then
  python3 -c 'import ensurepip' 2>/dev/null || apt_install python3-venv ||
    fail "Install Python 3 with its venv module, then run make again."
  python3 -m venv "$1"
fi
"$1/bin/pip" install --quiet --disable-pip-version-check "${@:2}"
