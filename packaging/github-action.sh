#!/bin/bash
# The body of action.yml, which describes the variables.
set -euo pipefail
source_dir=$(realpath "$(dirname "$0")/..")

if [[ -n ${WHEEL:-} ]]; then
  [[ -f $WHEEL ]] && requirement="$(realpath "$WHEEL")[headers]" || requirement="cuda-tidy[headers] @ $WHEEL"
  "$source_dir/scripts/pip-install.sh" "$RUNNER_TEMP/cuda-tidy" "$requirement"
  PATH=$RUNNER_TEMP/cuda-tidy/bin:$PATH
elif ! command -v cuda-tidy >/dev/null; then
  make -C "$source_dir" headers CMAKE_FLAGS=-DCUDA_TIDY_TESTS=OFF
  PATH=$source_dir/build/bin:$PATH
fi

mapfile -t arguments < <(grep . <<<"${ARGUMENTS:-}")
[[ -z ${CHANGED_SINCE:-} ]] || arguments=("--changed-since=$CHANGED_SINCE" "${arguments[@]}")

# The second run is served from the cache, and gives the exit status.
[[ -z ${SARIF_FILE:-} ]] || cuda-tidy --quiet --format=sarif "${arguments[@]}" >"$SARIF_FILE" || true
cuda-tidy --format=github "${arguments[@]}"
