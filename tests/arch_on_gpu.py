#!/usr/bin/env python3
"""Builds and runs generated flag sets on this machine's GPU, and compares the outcome with `cuda-tidy arch`.

usage: arch_on_gpu.py CUDA_TIDY [COUNT] [SEED]      (needs nvcc, cuobjdump and an NVIDIA GPU)
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

PROGRAM = """
__global__ void set(int* p) { *p = 42; }
int main() {
  int *device = nullptr, host = 0;
  cudaMalloc(&device, sizeof host);
  set<<<1, 1>>>(device);
  cudaMemcpy(&host, device, sizeof host, cudaMemcpyDeviceToHost);
  return host != 42;
}
"""
TARGETS = ["70", "75", "80", "80", "86", "87", "89", "89", "90", "90", "90a", "100", "100f", "120", "120a"]


def gencode(rng: random.Random) -> list[str]:
    target = rng.choice(TARGETS)
    codes = [f"sm_{target}", f"sm_{target}", f"compute_{target}", f"[sm_{target},compute_{target}]", "sm_90"]
    return ["-gencode", f"arch=compute_{target},code={rng.choice(codes)}"]


def flag_set(rng: random.Random) -> list[str]:
    target = rng.choice(TARGETS)
    flags: list[str] = rng.choice(
        [
            [],
            [],
            [],
            [f"-arch=sm_{target}"],
            [f"-arch=compute_{target}"],
            [f"-arch=compute_{target}", f"-code=sm_{target}"],
            ["-arch=" + rng.choice(["native", "all-major"])],
        ]
    )
    for _ in range(rng.choice([0, 0, 1] if flags else [0, 1, 1, 1, 2, 2, 3])):
        flags += gencode(rng)
    may_use_lto = not any("code" in flag for flag in flags)
    return flags + rng.choice([[], [], ["-rdc=true"], ["-rdc=true", "-dlto"] if may_use_lto else []])


def succeeds(command: list[str], **variables: str) -> bool:
    environment = {**os.environ, "CUDA_CACHE_DISABLE": "1", **variables}
    return (
        subprocess.run(command, env=environment, capture_output=True, timeout=120, check=False).returncode
        == 0
    )


def observe(flags: list[str], source: str, binary: str) -> str:
    if not succeeds(["nvcc", *flags, source, "-o", binary]):
        return "no-build"
    if not succeeds([binary]):
        return "fails"
    return "native" if succeeds([binary], CUDA_DISABLE_PTX_JIT="1") else "jit"


def predict(tool: str, *arguments: str) -> dict[str, Any]:
    result = subprocess.run(
        [tool, "arch", "--gpu=local", "--format=json", *arguments],
        capture_output=True,
        text=True,
        check=False,
    )
    return json.loads(result.stdout)["targets"][0] if result.stdout else {"verdict": result.stderr.strip()}


def compare(tool: str, flags: list[str], source: str, binary: str) -> tuple[bool, str]:
    """Returns whether the tool was right, and a line that says so."""
    seen = observe(flags, source, binary)
    by_flags = predict(tool, "--", *flags)
    by_binary = "-" if seen == "no-build" else predict(tool, binary)["verdict"]
    repaired = observe(flags + by_flags["flags"], source, binary) if seen in ("fails", "jit") else "-"
    right = by_flags["verdict"] == seen and by_binary in (seen, "-") and repaired in ("native", "-")
    return right, (
        f"{'ok   ' if right else 'WRONG'} ran={seen} flags={by_flags['verdict']} binary={by_binary} "
        f"repaired={repaired}: {' '.join(flags)}"
    )


def main(tool: str, count: str = "40", seed: str = "1") -> bool:
    rng = random.Random(int(seed))
    sets: list[list[str]] = []
    while len(sets) < int(count):
        if (flags := flag_set(rng)) not in sets:
            sets.append(flags)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        source = f"{folder}/program.cu"
        Path(source).write_text(PROGRAM)
        results = list(pool.map(lambda i: compare(tool, sets[i], source, f"{folder}/{i}"), range(len(sets))))
    print(*(line for _, line in results), sep="\n")
    right = sum(right for right, _ in results)
    print(f"{right} of {len(results)} flag sets agree")
    return right != len(results)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 1 else __doc__)
