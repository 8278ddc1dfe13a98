"""The files that a user brought, with folders listed and archives unpacked."""

import gzip
import lzma
import os
import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path, PurePosixPath
from typing import IO

from ...domain.errors import TooLarge, UserError
from ...domain.folders import graph_files, is_hidden, output_folder
from . import limits
from .quoting import excerpt, listing
from .workspace import Workspace

CHUNK = 1 << 20
_GZIP = b"\x1f\x8b"
_DAMAGE = (
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    RuntimeError,
    tarfile.TarError,
    lzma.LZMAError,
)
_TAR = re.compile(r".*\.(tar(\.(gz|bz2|xz))?|tgz)", re.IGNORECASE)


@dataclass(frozen=True)
class InputFile:
    name: str
    """As the user knows it: never a path on this machine."""
    path: Path

    @property
    def plain_name(self) -> PurePosixPath:
        return PurePosixPath(PurePosixPath(self.name).name.lower().removesuffix(".gz"))

    @property
    def stem(self) -> str:
        return self.plain_name.stem

    @property
    def suffix(self) -> str:
        return self.plain_name.suffix

    def head(self, size: int) -> bytes:
        with self.path.open("rb") as stream:
            return stream.read(size)


class Files:
    """Readers take the files that they know, and the report names the rest."""

    def __init__(self, work: Workspace, paths: Sequence[Path]) -> None:
        self.work = work
        self.taken: list[str] = []
        self.unread: list[str] = []
        given = dict.fromkeys(file for path in paths for file in _listed(path.absolute()))
        if locked := [file.name for file in given if not os.access(file.path, os.R_OK)]:
            raise UserError(f"There is no permission to read {listing(locked)}.")
        found = [member for file in given for member in _in_output(self._members(file))]
        self.left = self._with_headers(found)

    def take(self, file: InputFile) -> InputFile:
        self.left.remove(file)
        self.taken.append(file.name)
        return self.unzipped(file)

    def pass_over(self, files: Sequence[InputFile]) -> None:
        self.unread += [file.name for file in files]
        self.left = [file for file in self.left if file not in files]

    def unzipped(self, file: InputFile) -> InputFile:
        if file.head(2) != _GZIP:
            return file
        try:
            with gzip.open(file.path) as stream:
                return InputFile(file.name, self._unpack(file.name, stream, file.path.stat().st_size))
        except _DAMAGE as error:
            raise UserError(f"{file.name} cannot be unpacked: {error}.") from None

    def has(self, name: str) -> bool:
        return any(name in (file.name, PurePosixPath(file.name).name) for file in self.left)

    def named(self, name: str) -> InputFile:
        """The last of that name, so that a file given beside a folder wins over the folder's own."""
        for file in reversed(self.left):
            if name in (file.name, PurePosixPath(file.name).name):
                return file
        raise UserError(f"No file is named {excerpt(name)}. The files are {listing([f.name for f in self.left])}.")

    def _members(self, file: InputFile) -> list[InputFile]:
        if _TAR.fullmatch(file.name):
            return self._tar_members(file)
        if file.suffix != ".zip":
            return [file]
        try:
            with zipfile.ZipFile(file.path) as archive:
                members = [m for m in archive.infolist() if not m.is_dir() and not is_hidden(m.filename)]
                if len(members) > limits.FILES:
                    raise TooLarge(f"{file.name} holds more than {limits.FILES:,} files.")
                packed = file.path.stat().st_size
                check_unpacked(self.work, file.name, sum(member.file_size for member in members), packed)
                return [
                    InputFile(member.filename, self._unpack(file.name, archive.open(member), packed))
                    for member in sorted(members, key=lambda member: member.filename)
                ]
        except (*_DAMAGE, UnicodeDecodeError):
            raise UserError(f"{file.name} cannot be unpacked: it is damaged, encrypted or not a zip file.") from None

    def _tar_members(self, file: InputFile) -> list[InputFile]:
        """Only plain files: a link could point anywhere."""
        members, packed, size = [], file.path.stat().st_size, 0
        try:
            with tarfile.open(file.path) as archive:
                for count, member in enumerate(archive, 1):
                    check_unpacked(self.work, file.name, size := size + member.size, packed)
                    if count > limits.FILES:
                        raise TooLarge(f"{file.name} holds more than {limits.FILES:,} files.")
                    if member.isfile() and not is_hidden(member.name) and (stream := archive.extractfile(member)):
                        members.append(InputFile(_printable(member.name), self._unpack(member.name, stream, packed)))
        except _DAMAGE:
            raise UserError(f"{file.name} cannot be unpacked: it is damaged, or not a tar file.") from None
        return sorted(members, key=lambda member: member.name)

    def _with_headers(self, found: list[InputFile]) -> list[InputFile]:
        """For Neo4j's bulk import, `x-header.csv` may hold the header of `x.csv` or of `x-part000.csv` and so on."""
        for header in [file for file in found if re.search(r"[-_.]header$", file.stem)]:
            pattern = re.escape(header.stem[: -len("-header")]) + r"([-_.]part\d+)?"
            for part in [file for file in found if re.fullmatch(pattern, file.stem)]:
                whole = InputFile(part.name, self.work.new_file())
                with whole.path.open("wb") as out, self.unzipped(part).path.open("rb") as rows:
                    out.write(self.unzipped(header).head(CHUNK).rstrip() + b"\n")
                    shutil.copyfileobj(rows, out)
                found = [whole if file == part else file for file in found if file != header]
        return found

    def _unpack(self, name: str, stream: IO[bytes] | BufferedIOBase, packed: int) -> Path:
        """Into a folder of its own and under its base name, so that no member can choose where it lands."""
        path = self.work.new_file() / re.sub(r"[^\w.-]", "_", PurePosixPath(name).name.removesuffix(".gz") or "_")[-60:]
        path.parent.mkdir()
        with stream, path.open("wb") as out:
            while chunk := stream.read(CHUNK):
                out.write(chunk)
                check_unpacked(self.work, name, out.tell(), packed)
            self.work.unpacked += out.tell()
        return path


def check_unpacked(work: Workspace, name: str, unpacked: int, packed: int) -> None:
    if work.unpacked + unpacked > limits.UNPACKED_BYTES:
        raise TooLarge(f"{name} unpacks to more than the limit of {limits.size(limits.UNPACKED_BYTES)}.")
    if unpacked > max(limits.UNPACK_ALLOWANCE, limits.UNPACK_RATIO * packed):
        raise TooLarge(f"{name} unpacks to more than {limits.UNPACK_RATIO} times its size. Send it as plain text.")


def _in_output(members: list[InputFile]) -> list[InputFile]:
    """Of an archive of a whole GraphRAG project, only what it wrote last."""
    folder = output_folder(PurePosixPath(member.name) for member in members)
    return [member for member in members if folder in (None, PurePosixPath(member.name).parent)]


def _listed(path: Path) -> Iterator[InputFile]:
    found = graph_files(path)
    if len(found) > limits.FILES:
        raise TooLarge(f"The folder holds more than {limits.FILES:,} files.")
    yield from (InputFile(_printable(file.name), file) for file in found)


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()
