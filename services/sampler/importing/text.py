"""Turns a text file into UTF-8 with `\\n` line ends, so that every reader after it counts lines alike."""

from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from ...domain.decoding import encoding_of
from ...domain.errors import UserError
from . import limits
from .files import CHUNK, InputFile
from .quoting import excerpt, file_literal
from .workspace import Workspace


def open_text(work: Workspace, file: InputFile) -> TextIO:
    encoding = work.options.encoding or encoding_of(file.path)
    if not encoding.startswith("utf") and not work.options.encoding:
        work.note(f"{file.name} is not UTF-8, and was read as {encoding}. If names look wrong, name its encoding.")
    try:
        return file.path.open(encoding=encoding, errors="surrogateescape")
    except (LookupError, ValueError):
        raise UserError(f"There is no text encoding named {excerpt(encoding)}.") from None


def clean_text(work: Workspace, file: InputFile, *, one_document: bool = False) -> Path:
    """The file itself if nothing in it has to change, which saves copying gigabytes."""
    with file.path.open("rb") as raw:
        if all(chunk == raw.read(len(chunk)) for chunk in _chunks(work, file, one_document)) and not raw.read(1):
            return file.path
    path = work.new_file()
    with path.open("wb") as out:
        out.writelines(_chunks(work, file, one_document))
    return path


def lines_query(path: Path) -> str:
    """`line` and `text`. Clean text holds no `\\r`, so with that for a delimiter each line is one field."""
    return f"""
        SELECT ordinality AS line, text FROM read_csv(
            {file_literal(path)}, columns = {{'text': 'VARCHAR'}}, auto_detect = false, header = false,
            delim = e'\\r', new_line = '\\n', quote = '', escape = '', compression = 'none', hive_partitioning = false,
            max_line_size = {limits.LINE_BYTES + 1024}, buffer_size = {2 * limits.LINE_BYTES}
        ) WITH ORDINALITY
    """


def _chunks(work: Workspace, file: InputFile, one_document: bool) -> Iterator[bytes]:
    line, unfinished = 1, 0
    with open_text(work, file) as source:
        try:
            text = source.read(CHUNK).lstrip("\ufeff")
            if 20 * text.count("\0") > len(text):
                raise UnicodeError
            while text:
                chunk = text.encode()
                first_end = chunk.find(b"\n")
                unfinished += len(chunk) if first_end < 0 else first_end
                if unfinished > limits.LINE_BYTES and not one_document:
                    raise limits.too_long(file.name, line)
                if first_end >= 0:
                    unfinished = len(chunk) - 1 - chunk.rfind(b"\n")
                line += chunk.count(b"\n")
                yield chunk
                text = source.read(CHUNK)
        except UnicodeError as error:
            line += text.count("\n", 0, error.start) if isinstance(error, UnicodeEncodeError) else 0
            raise UserError(
                f"{file.name}, line {line}: this is not {source.encoding.replace('_', '-')} text. "
                "Save the file as UTF-8, or name its encoding."
            ) from None
