import json
import shutil
from pathlib import Path

import pytest

from tests.integration.conftest import BUILD, FAULTY, FIXED, SOURCE, run, succeed


def test_a_moved_installation_gives_cmake_a_lint_target(tmp_path: Path) -> None:
    succeed("cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved here")
    assert "cuda" in (prefix / "share/man/man1/cuda-tidy.1").read_text()
    if (BUILD / "share").exists():  # The CUDA headers, on a machine without a toolkit.
        shutil.copytree(BUILD / "share", prefix / "share", dirs_exist_ok=True)
    Path("CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.22)
        project(user CXX)
        find_package(CudaTidy REQUIRED)
        cuda_tidy_add_target(lint OPTIONS --gpu "RTX 4090")
        add_executable(user a.cpp)
        target_compile_definitions(user PRIVATE FLAG)
    """)
    Path("a.cpp").touch()
    succeed("cmake", "-B", "../out", f"-DCMAKE_PREFIX_PATH={prefix}")
    for code, passes in [(FAULTY, False), (FIXED, True)]:
        Path("a.cpp").write_text(f"#include <cuda_runtime.h>\n#ifdef FLAG\n{code}#endif\n")
        outcome = run("cmake", "--build", "../out", "--target", "lint")
        assert (outcome.returncode == 0) == passes, outcome.stdout
        assert ("[memcpy-direction]" not in outcome.stdout) == passes


def test_the_action_annotates_and_writes_sarif(monkeypatch: pytest.MonkeyPatch) -> None:
    Path("$(touch x) *.cu").write_text(FAULTY)
    monkeypatch.setenv("ARGUMENTS", "--gpu=RTX 4090\n\n$(touch x) *.cu\n")
    monkeypatch.setenv("SARIF_FILE", "out.sarif")
    outcome = run(SOURCE / "packaging/github-action.sh")
    assert outcome.returncode == 1
    assert "::error file=$(touch x) *.cu,line=4," in outcome.stdout
    results = json.loads(Path("out.sarif").read_text())["runs"][0]["results"]
    assert [result["ruleId"] for result in results] == ["memcpy-direction"]
