"""Writes one program of many small files, to measure how the analysis grows.

Usage: generate_project.py FOLDER FILES
"""

import json
import sys
from pathlib import Path

HEADER = """\
#pragma once
struct Context { float* scratch; };
extern float* table;
void require(cudaError_t status);
float* obtain(int count);
"""

SUPPORT = """\
#include "common.h"
float* table;
void require(cudaError_t status) { if (status != cudaSuccess) abort(); }
float* obtain(int count) { float* p; require(cudaMalloc(&p, count * sizeof(float))); return p; }
"""

# Each stage shares a global, a struct and helpers with all the others, and drops one status.
STAGE = """\
#include "common.h"
void note(int stage);
__global__ void scale{n}(float* values, const float* factors, int count) {{
  if (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count) values[i] *= factors[i];
}}
void stage{n}(Context& context, int count) {{
  float first = 0;
  context.scratch = obtain(count);
  require(cudaFuncSetAttribute(scale{n}, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536));
  scale{n}<<<(count + 255) / 256, 256, 65536>>>(context.scratch, table, count);
  require(cudaMemcpy(&first, context.scratch, sizeof first, cudaMemcpyDeviceToHost));
  cudaFree(context.scratch);
  note({n});
}}
"""


def main() -> None:
    folder, count = Path(sys.argv[1]).resolve(), int(sys.argv[2])
    sources = {f"stage{n}.cu": STAGE.format(n=n) for n in range(count)}
    sources["support.cu"] = SUPPORT
    sources["note.cpp"] = "int last;\nvoid note(int stage) { last = stage; }\n"
    sources["main.cu"] = (
        '#include "common.h"\n'
        + "".join(f"void stage{n}(Context&, int);\n" for n in range(count))
        + "int main(int count, char**) {\n  Context context;\n  table = obtain(count);\n"
        + "".join(f"  stage{n}(context, count);\n" for n in range(count))
        + "  require(cudaGetLastError());\n}\n"
    )
    folder.mkdir(parents=True, exist_ok=True)
    for name, source in {**sources, "common.h": HEADER}.items():
        (folder / name).write_text(source)
    commands = [
        {"directory": str(folder), "file": name, "command": f"nvcc -c {name} -o CMakeFiles/app.dir/{name}.o"}
        for name in sources
    ]
    (folder / "compile_commands.json").write_text(json.dumps(commands, indent=1))


if __name__ == "__main__":
    main()
