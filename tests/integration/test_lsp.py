import json
import subprocess
from collections.abc import AsyncIterator
from pathlib import Path

import pytest

from tests.integration.conftest import FAULTY, FIXED, succeed
from tests.integration.editor import Editor, uri_of

COPY = "memcpy-direction"
CALL = "unchecked-call"
INCOMPLETE = "incomplete-analysis"
DROPPED = "inline void release(void* p) { cudaFree(p); }\n"


@pytest.fixture
async def editor() -> AsyncIterator[Editor]:
    client = Editor()
    await client.launch("cuda-tidy", "lsp", "--debounce=20")
    yield client
    await client.quit()
    assert client.exit_status == 0


async def test_lints_the_unsaved_buffer_and_fixes_it(editor: Editor) -> None:
    Path("a.cu").write_text(FIXED)
    editor.open("a.cu", FAULTY)
    [diagnostic] = await editor.diagnostics("a.cu")
    assert (diagnostic.code, diagnostic.range.start.line, diagnostic.severity) == (COPY, 3, 1)
    assert 2 in [note.location.range.start.line for note in diagnostic.related_information]
    fix = (await editor.actions("a.cu", 3, "quickfix"))[0]
    assert editor.apply("a.cu", fix) == FIXED
    assert await editor.codes("a.cu") == []


async def test_agrees_with_the_command_line(editor: Editor) -> None:
    Path("a.cu").write_text(DROPPED + FAULTY)
    editor.open("a.cu", DROPPED + FAULTY)
    shown = [
        (d.code, d.range.start.line + 1, d.range.start.character + 1)
        for d in await editor.diagnostics("a.cu")
    ]
    report = json.loads(succeed("cuda-tidy", "a.cu", "--format=json", "--quiet", "--exit-zero"))
    assert shown == [(f["check"], f["line"], f["column"]) for f in report["findings"]]
    assert len(shown) == 2


async def test_positions_count_utf16(editor: Editor) -> None:
    def decorated(code: str) -> str:
        return code.replace("  return cudaM", "/*😀é*/return cudaM").replace("\n", "\r\n")

    editor.open("é.cu", decorated(FAULTY))
    [diagnostic] = await editor.diagnostics("é.cu")
    assert diagnostic.range.start.character == len("/*..e*/return ")
    assert editor.apply("é.cu", (await editor.actions("é.cu", 3, "quickfix"))[0]) == decorated(FIXED)


async def test_fix_all_waits_for_the_latest_text(editor: Editor) -> None:
    editor.open("a.cu", "")
    editor.type("a.cu", FAULTY + FAULTY.replace("main", "other"))
    [action] = await editor.actions("a.cu", 0, "source.fixAll")
    assert editor.apply("a.cu", action) == FIXED + FIXED.replace("main", "other")


@pytest.mark.parametrize(
    "code", [DROPPED, "void f(void* p) { cudaFree(p); } // why\n", "void f(void* p) { cudaFree(p); \\\n}\n"]
)
async def test_suppresses_a_line(editor: Editor, code: str) -> None:
    editor.open("a.cu", code)
    assert await editor.codes("a.cu") == [CALL]
    assert f"NOLINT({CALL})" in editor.apply("a.cu", (await editor.actions("a.cu", 0, "quickfix"))[-1])
    assert await editor.codes("a.cu") == []


async def test_a_header_borrows_its_includers_command(editor: Editor, project: Path) -> None:
    header = f"#ifdef FLAG\n{DROPPED}#endif\n"
    Path("h.cuh").write_text(header)
    Path("a.cu").write_text('#include "h.cuh"\n')
    entry = {"directory": str(project), "file": "a.cu", "command": "nvcc -DFLAG -c a.cu"}
    Path("compile_commands.json").write_text(json.dumps([entry]))
    editor.open("h.cuh", header)
    assert await editor.codes("h.cuh") == [CALL]


@pytest.mark.parametrize("saved", [False, True])
async def test_follows_an_included_file(editor: Editor, saved: bool) -> None:
    Path("h.cuh").write_text("#define KIND cudaMemcpyHostToDevice\n")
    editor.open("a.cu", '#include "h.cuh"\n' + FAULTY.replace("cudaMemcpyDeviceToHost", "KIND"))
    assert await editor.codes("a.cu") == []
    wrong = "#define KIND  cudaMemcpyDeviceToHost\n"
    if saved:
        Path("h.cuh").write_text(wrong)
    else:
        editor.open("h.cuh", wrong)
    while not (codes := await editor.codes("a.cu")):
        pass
    assert codes == [COPY]


async def test_follows_the_settings_and_the_database(editor: Editor, project: Path) -> None:
    code = f"#ifdef FLAG\n{DROPPED}#endif\n"
    Path("a.cu").write_text(code)
    editor.open("a.cu", code)
    assert await editor.codes("a.cu") == []

    def replace(name: str, text: str) -> None:
        Path("new").write_text(text)
        Path("new").replace(name)

    Path("build").mkdir()
    entry = {"directory": str(project), "file": "a.cu", "command": "nvcc -DFLAG -c a.cu"}
    replace("build/compile_commands.json", json.dumps([entry]))
    assert await editor.codes("a.cu") == [CALL]
    replace(".cuda-tidy", "chekcs: x")
    assert "did you mean 'checks'?" in (await editor.diagnostics("a.cu"))[0].message
    replace(".cuda-tidy", f"checks: -{CALL}")
    assert await editor.codes("a.cu") == []


async def test_hides_what_the_baseline_knows(editor: Editor) -> None:
    Path("a.cu").write_text(DROPPED)
    Path(".cuda-tidy").write_text("baseline: known.json")
    succeed("cuda-tidy", "--write-baseline=known.json")
    editor.open("a.cu", FAULTY + DROPPED)
    assert await editor.codes("a.cu") == [COPY]


async def test_half_typed_code_adds_one_remark_at_most(editor: Editor) -> None:
    editor.open("a.cu", DROPPED + FIXED)
    assert await editor.codes("a.cu") == [CALL]
    for typed in range(1, len(FIXED), 9):
        editor.type("a.cu", DROPPED + FIXED[:typed])
        shown = [(d.code, d.severity) for d in await editor.diagnostics("a.cu")]
        assert sorted(shown) in ([(CALL, 2)], [(INCOMPLETE, 3), (CALL, 2)]), FIXED[:typed]


async def test_an_edit_cancels_an_endless_parse(editor: Editor) -> None:
    doublings = "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(60))
    editor.open("a.cu", f"#define M0\n{doublings}M60\n")
    assert await editor.actions("other.cu", 0, "quickfix") == []
    editor.type("a.cu", DROPPED)
    assert await editor.codes("a.cu") == [CALL]


async def test_a_burst_of_edits_ends_with_the_last(editor: Editor) -> None:
    editor.open("a.cu", FIXED)
    for _ in range(50):
        editor.type("a.cu", DROPPED)
    editor.type("a.cu", FAULTY)
    assert await editor.codes("a.cu") == [COPY]


async def test_outlives_a_crash_in_clang(editor: Editor) -> None:
    editor.open("a.cu", "int x = " + "!" * 5_000_000 + "1;\n")
    assert await editor.codes("a.cu") == [INCOMPLETE]
    editor.type("a.cu", DROPPED)
    assert await editor.codes("a.cu") == [CALL]


async def test_closing_clears_the_file(editor: Editor) -> None:
    editor.open("a.cu", DROPPED)
    assert await editor.codes("a.cu") == [CALL]
    editor.close("a.cu")
    assert await editor.codes("a.cu") == []


def test_answers_bad_messages_with_the_protocols_errors() -> None:
    def request(method: str, params: object = None) -> bytes:
        return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()

    exchanges = [
        (request("shutdown"), -32002),
        (b"{", -32700),
        (b"[" * 100_000, -32700),
        (b"[]", -32600),
        (request("initialize", {}), None),
        (request("textDocument/hover"), -32601),
        (request("textDocument/codeAction", {"textDocument": {"uri": uri_of("a.cu")}}), -32602),
        (request("shutdown"), None),
        (request("shutdown"), -32600),
    ]
    frames = b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body, _ in exchanges)
    output = subprocess.run(["cuda-tidy", "lsp"], input=frames, capture_output=True, check=True).stdout
    replies = [json.loads(frame.split(b"\r\n\r\n")[1]) for frame in output.split(b"Content-Length")[1:]]
    assert [reply.get("error", {}).get("code") for reply in replies] == [code for _, code in exchanges]


@pytest.mark.parametrize("folder", [".", "include"])
async def test_lints_again_when_a_missing_header_appears(editor: Editor, folder: str) -> None:
    Path("include").mkdir()
    Path("include/other.h").write_text("")
    Path("a.cu").write_text('#include "generated.h"\n')
    editor.open("a.cu", Path("a.cu").read_text())
    assert await editor.codes("a.cu") == [INCOMPLETE]
    Path(folder, "generated.h").write_text("")
    assert await editor.codes("a.cu") == []


async def test_lints_again_when_an_options_file_changes(editor: Editor) -> None:
    Path("a.cu").write_text("#ifdef FAULTY\n" + DROPPED + "#endif\n")
    Path("flags.rsp").write_text("-DOTHER")
    entry = {"directory": str(Path.cwd()), "file": "a.cu", "command": "nvcc --options-file flags.rsp -c a.cu"}
    Path("compile_commands.json").write_text(json.dumps([entry]))
    editor.open("a.cu", Path("a.cu").read_text())
    assert await editor.codes("a.cu") == []
    Path("flags.rsp").write_text("-DFAULTY")
    assert await editor.codes("a.cu") == [CALL]
