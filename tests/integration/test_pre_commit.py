"""The hook that uses an installed binary. The others differ only in building it first, which takes minutes."""

import json
import shutil
from pathlib import Path

import pytest

from tests.integration.conftest import FAULTY, FIXED, SOURCE, run, succeed


def commit(files: dict[str, str]) -> tuple[bool, str]:
    for name, text in files.items():
        Path(name).write_text(text)
    succeed("git", "add", ".")
    outcome = run("git", "commit", "--message=change")
    return outcome.returncode == 0, outcome.stdout


@pytest.fixture(autouse=True)
def repository(project: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    (tmp_path / "gitconfig").write_text("[user]\nname = test\nemail = test@example.com\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    hooks = tmp_path / "hooks"
    succeed("git", "init", hooks)
    monkeypatch.chdir(hooks)
    shutil.copy(SOURCE / ".pre-commit-hooks.yaml", hooks)
    commit({})
    revision = succeed("git", "rev-parse", "HEAD").strip()
    monkeypatch.chdir(project)
    succeed("git", "init")
    config = {"repos": [{"repo": str(hooks), "rev": revision, "hooks": [{"id": "cuda-tidy-system"}]}]}
    commit({".pre-commit-config.yaml": json.dumps(config)})
    succeed("pre-commit", "install")


@pytest.mark.parametrize("name", ["a b.cu", "lonely.cuh"])
def test_blocks_a_fault_and_passes_its_fix(name: str) -> None:
    passed, output = commit({name: FAULTY})
    assert not passed and "[memcpy-direction]" in output
    assert commit({name: FIXED})[0]


@pytest.mark.parametrize("listed", ["gone.cu", "old.cu"])
def test_works_with_a_stale_database(project: Path, listed: str) -> None:
    entry = {"directory": str(project), "file": listed, "command": f"nvcc -c {listed}"}
    passed, output = commit({"compile_commands.json": json.dumps([entry]), "old.cu": "", "new.cu": FAULTY})
    assert not passed and "new.cu:4:" in output
    assert commit({"new.cu": FIXED})[0]


def test_skips_a_commit_without_cuda() -> None:
    passed, output = commit({"notes.txt": "text"})
    assert passed and "Skipped" in output
