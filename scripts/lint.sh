#!/bin/bash
# lint.sh BUILD: checks the project's own code. CUDA files are left out: they are inputs, many faulty on purpose.
set -euo pipefail
source "$(dirname "$0")/system.sh"
tools=$1/venv/bin

{ has clang-format-22 && has clang-tidy-22; } || apt_install clang-format-22 clang-tidy-22 ||
  fail "Install clang-format-22 and clang-tidy-22, then run make again."

files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

cpp_files() { files {checks,engine,tool}/"*.$1" ':(glob)tests/'{,support/,benchmark/}"*.$1"; }

# Every step runs, so that one pass shows all that is wrong.
status=0
files '*.py' | xargs -0r "$tools/ruff" format --check || status=1
files '*.py' | xargs -0r "$tools/ruff" check || status=1
files '*.py' ':!*/test_*.py' ':!*/conftest.py' | xargs -0r "$tools/mypy" || status=1
{ cpp_files h && cpp_files cpp; } | xargs -0 clang-format-22 --dry-run --Werror || status=1
cpp_files cpp | xargs -0 -n1 -P"$(nproc)" clang-tidy-22 -p "$1" --quiet --extra-arg=-Wno-unknown-warning-option ||
  status=1
exit $status
