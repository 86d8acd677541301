"""Times an edit to its diagnostics in cuda-tidy and in clangd, and follows the server's memory.

build/venv/bin/python -m tests.benchmark.editor_latency build/bin/cuda-tidy clangd-22 /usr/local/cuda
"""

import argparse
import asyncio
import json
import os
import statistics
import tempfile
import time
from pathlib import Path

from tests.integration.editor import Editor

SMALL = """\
#include <cstdio>

__global__ void scale(float* x, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= 2;
}

int main() {
  float host[256] = {EDIT}, *device;
  if (cudaMalloc(&device, sizeof host) != cudaSuccess) return 1;
  cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice);
  scale<<<1, 256>>>(device, 256);
  std::printf("%d\\n", cudaGetLastError());
}
"""

THRUST = """\
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

int main() {
  thrust::device_vector<int> values(1000, EDIT);
  thrust::sort(values.begin(), values.end());
  const int sum = thrust::reduce(values.begin(), values.end());
  cudaDeviceSynchronize();
  return sum;
}
"""


def resident_mib(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


async def measure(command: list[str], code: str, edits: int) -> tuple[list[float], list[float], str]:
    """Returns each edit's milliseconds, the memory after each, and the codes of the last diagnostics."""
    Path("a.cu").write_text(code.replace("EDIT", "0"))
    editor = Editor()
    await editor.launch(*command)
    editor.open("a.cu", Path("a.cu").read_text())
    codes = await editor.codes("a.cu")
    times, memory = [], []
    for edit in range(edits):
        change = editor.protocol._converter.unstructure(
            editor.change("a.cu", code.replace("EDIT", str(edit + 1)))
        )
        # clangd's extension, which skips its debounce.
        params = change | {"wantDiagnostics": True}
        started = time.perf_counter()
        editor.protocol._send_data({"jsonrpc": "2.0", "method": "textDocument/didChange", "params": params})
        codes = await editor.codes("a.cu")
        times.append((time.perf_counter() - started) * 1000)
        memory.append(resident_mib(editor.server_pid))
    await editor.quit()
    return times, memory, " ".join(map(str, codes)) or "none"


async def compare(tool: Path, clangd: str, cuda: Path) -> None:
    flags = [
        f"--cuda-path={cuda}",
        f"-isystem{cuda}/include/cccl",
        "--cuda-host-only",
        "-nocudalib",
        "-std=c++17",
    ]
    entry = {"directory": str(Path.cwd()), "file": "a.cu", "arguments": ["clang++", *flags, "-c", "a.cu"]}
    Path("compile_commands.json").write_text(json.dumps([entry]))
    servers = {
        "cuda-tidy": [str(tool), "lsp", "--debounce=0", "--cache-dir=cache"],
        "clangd": [clangd, "--log=error", "--background-index=false", "--clang-tidy=false"],
    }
    for name, code in {"small": SMALL, "Thrust": THRUST}.items():
        for server, command in servers.items():
            times, _, codes = await measure(command, code, 30)
            print(
                f"{name:7}{server:10} median {statistics.median(times):7.1f} ms, worst {max(times):7.1f} ms; diagnostics: {codes}"
            )
    _, memory, _ = await measure(servers["cuda-tidy"], SMALL, 1000)
    print(", ".join(f"{memory[edit - 1]:.1f} MiB after {edit} edits" for edit in (10, 100, 500, 1000)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path)
    parser.add_argument("clangd")
    parser.add_argument("cuda", type=Path, help="the toolkit's folder")
    arguments = parser.parse_args()
    tool, cuda = arguments.tool.resolve(), arguments.cuda.resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        asyncio.run(compare(tool, arguments.clangd, cuda))


if __name__ == "__main__":
    main()
