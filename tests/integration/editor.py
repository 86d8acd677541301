"""What an editor does, on top of pygls, which checks every message against the protocol's types."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient
from pygls.workspace import TextDocument

PATIENCE_SECONDS = 120

CAPABILITIES = lsp.ClientCapabilities(
    text_document=lsp.TextDocumentClientCapabilities(
        publish_diagnostics=lsp.PublishDiagnosticsClientCapabilities(related_information=True),
        code_action=lsp.CodeActionClientCapabilities(
            code_action_literal_support=lsp.ClientCodeActionLiteralOptions(
                lsp.ClientCodeActionKindOptions([lsp.CodeActionKind.QuickFix])
            )
        ),
    )
)


def uri_of(name: str) -> str:
    return Path(name).absolute().as_uri()


class Editor(LanguageClient):
    def __init__(self) -> None:
        super().__init__("editor", "1")
        self.buffers: dict[str, TextDocument] = {}
        self.versions: dict[str, int] = defaultdict(int)
        self.published: dict[str, asyncio.Queue[lsp.PublishDiagnosticsParams]] = defaultdict(asyncio.Queue)
        self.exit_status: int | None = None

        @self.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def receive(params: lsp.PublishDiagnosticsParams) -> None:
            self.published[params.uri].put_nowait(params)

    async def launch(self, *command: str) -> None:
        await self.start_io(*command)
        await self.initialize_async(lsp.InitializeParams(CAPABILITIES))
        self.initialized(lsp.InitializedParams())

    async def quit(self) -> None:
        await self.shutdown_async(None)
        self.exit(None)
        await self.stop()  # type: ignore[no-untyped-call]

    async def server_exit(self, server: asyncio.subprocess.Process) -> None:
        self.exit_status = server.returncode

    @property
    def server_pid(self) -> int:
        assert self._server
        return self._server.pid

    def open(self, name: str, text: str) -> None:
        self.buffers[name] = TextDocument(uri_of(name), text)
        item = lsp.TextDocumentItem(uri_of(name), "cuda", self.versions[name], text)
        self.text_document_did_open(lsp.DidOpenTextDocumentParams(item))

    def change(self, name: str, text: str) -> lsp.DidChangeTextDocumentParams:
        self.buffers[name] = TextDocument(uri_of(name), text)
        self.versions[name] += 1
        return lsp.DidChangeTextDocumentParams(
            lsp.VersionedTextDocumentIdentifier(self.versions[name], uri_of(name)),
            [lsp.TextDocumentContentChangeWholeDocument(text)],
        )

    def type(self, name: str, text: str) -> None:
        self.text_document_did_change(self.change(name, text))

    def close(self, name: str) -> None:
        self.text_document_did_close(lsp.DidCloseTextDocumentParams(lsp.TextDocumentIdentifier(uri_of(name))))

    async def diagnostics(self, name: str) -> Sequence[lsp.Diagnostic]:
        """The next that are published for the file's present text."""
        while True:
            params = await asyncio.wait_for(self.published[uri_of(name)].get(), PATIENCE_SECONDS)
            if params.version in (None, self.versions[name]):
                return params.diagnostics

    async def codes(self, name: str) -> list[int | str | None]:
        return [diagnostic.code for diagnostic in await self.diagnostics(name)]

    async def actions(self, name: str, line: int, only: str) -> list[lsp.CodeAction]:
        cursor = lsp.Position(line, 0)
        context = lsp.CodeActionContext([], [only])
        params = lsp.CodeActionParams(
            lsp.TextDocumentIdentifier(uri_of(name)), lsp.Range(cursor, cursor), context
        )
        offers = await asyncio.wait_for(self.text_document_code_action_async(params), PATIENCE_SECONDS)
        return [offer for offer in offers or [] if isinstance(offer, lsp.CodeAction)]

    def apply(self, name: str, action: lsp.CodeAction) -> str:
        """Returns the new text."""
        assert action.edit and action.edit.changes
        buffer = self.buffers[name]
        for edit in sorted(
            action.edit.changes[uri_of(name)], key=lambda edit: edit.range.start, reverse=True
        ):
            buffer.apply_change(lsp.TextDocumentContentChangePartial(edit.range, edit.new_text))
        self.type(name, buffer.source)
        return buffer.source
