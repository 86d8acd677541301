"""Tests that drive the built tool through other programs. `make test` runs them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[2]
BUILD = SOURCE / os.environ.get("CUDA_TIDY_BUILD", "build")
TOOL = BUILD / "bin/cuda-tidy"

FAULTY = """\
int main() {
  int host = 0, *device;
  if (cudaMalloc(&device, 4) != cudaSuccess) return 1;
  return cudaMemcpy(device, &host, 4, cudaMemcpyDeviceToHost);
}
"""
FIXED = FAULTY.replace("DeviceToHost", "HostToDevice")


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    """Standard error is merged into `stdout`."""
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)


def succeed(*command: str | Path) -> str:
    outcome = run(*command)
    assert outcome.returncode == 0, outcome.stdout
    return outcome.stdout


@pytest.fixture(autouse=True)
def project(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """An empty working directory, with the tool on PATH."""
    folder = tmp_path / "my project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PATH", f"{TOOL.parent}:{Path(sys.executable).parent}:{os.environ['PATH']}")
    monkeypatch.setenv("XDG_CACHE_HOME", str(BUILD / "tests/cache"))
    return folder
