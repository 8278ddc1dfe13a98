"""Streams a multipart upload to disk. A file's name is kept, and any folder in it is dropped."""

import asyncio
import os
import re
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from python_multipart.exceptions import FormParserError
from python_multipart.multipart import Field, File, FormParser, parse_options_header

from ..domain.errors import TooLarge, UserError
from .importing import limits

MAX_NAME_BYTES = 200
"""Leaves room for a suffix within the 255 bytes that file systems allow."""
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


@dataclass
class Upload:
    """The parts received so far."""

    folder: Path
    fields: dict[str, str] = field(default_factory=dict)
    names: list[str] = field(default_factory=list)
    complete: bool = False

    @property
    def files(self) -> Path:
        return self.folder / "files"

    def add_field(self, part: Field) -> None:
        self.fields[_text(part.field_name)] = _text(part.value)

    def add_file(self, part: File) -> None:
        kind, name = _text(part.field_name), PureWindowsPath(_text(part.file_name)).name
        if kind != "files":
            raise UserError(f"Files go in the field `files`, not {kind[:64]!r}.")
        if not name.strip(".") or _CONTROL.search(name) or len(name.encode()) > MAX_NAME_BYTES:
            raise UserError(f"{name[:64]!r} cannot be a file's name.")
        if len(self.names) >= limits.FILES:
            raise TooLarge(f"An upload holds at most {limits.FILES} files.")
        target = self.files / name
        if target.exists():
            raise UserError(f"Two files are called {name!r}.")
        self.files.mkdir(exist_ok=True)
        if part.in_memory:
            part.flush_to_disk()
        part.close()
        assert part.actual_file_name
        Path(os.fsdecode(part.actual_file_name)).rename(target)
        self.names.append(name)

    def end(self) -> None:
        self.complete = True


async def receive(content_type: str, body: AsyncIterator[bytes], folder: Path) -> Upload:
    kind, parameters = parse_options_header(content_type)
    if kind != b"multipart/form-data" or b"boundary" not in parameters:
        raise UserError("Send the files as multipart/form-data, in a repeated field `files`.")
    upload = Upload(folder)
    spooling = {"UPLOAD_DIR": str(folder), "UPLOAD_DELETE_TMP": False, "MAX_FIELDS": 10, "MAX_FIELD_SIZE": 2**20}
    try:
        parser = FormParser(
            kind.decode(), upload.add_field, upload.add_file, upload.end, parameters[b"boundary"], config=spooling
        )
        async for chunk in body:
            await asyncio.to_thread(parser.write, chunk)
    except FormParserError as error:
        raise UserError(f"The multipart body is malformed: {error}") from None
    finally:
        await asyncio.to_thread(_empty_unfinished, folder)
    if not upload.complete:
        raise UserError("The multipart body ends before its last boundary.")
    if not upload.names:
        raise UserError("No file was sent. Send each one, with its name, in the field `files`.")
    return upload


def _empty_unfinished(folder: Path) -> None:
    """The parser keeps the part that it was writing open, so deleting that would not give its space back."""
    for file in filter(Path.is_file, folder.iterdir()):
        os.truncate(file, 0)


def _text(raw: bytes | None) -> str:
    return (raw or b"").decode(errors="replace")
