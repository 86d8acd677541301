#!/bin/bash
# cuda-headers.sh BUILD: puts NVIDIA's headers where the built tool looks, unless it finds a toolkit.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

touch "$work/empty.cu"
[[ $("$1/bin/cuda-tidy" "$work/empty.cu" -- 2>&1) == *"no CUDA headers"* ]] || exit 0

echo "No CUDA toolkit was found: fetching the headers from NVIDIA's Python packages."
"$(dirname "$0")/pip-install.sh" "$1/venv" --target "$work" "cuda-toolkit[cudart,crt,cccl,curand,nvtx,profiler]==13.0.*"
mkdir -p "$1/share/cuda-tidy/cuda"
cp -r "$work/nvidia/cu13/include" "$1/share/cuda-tidy/cuda"
