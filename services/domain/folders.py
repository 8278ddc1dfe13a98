"""Which files make up a graph that is given as a path. The importer and the uploading client agree on this."""

import re
from collections.abc import Iterable
from pathlib import Path, PurePath, PurePosixPath

from .errors import UserError


def graph_files(path: Path) -> list[Path]:
    """A folder's own files, or else those of its `output` folder, which is where GraphRAG writes."""
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise UserError(f"There is no file or folder named {path.name[:200]!r}.")
    places = ("output/*", "output/artifacts/*", "output/*/artifacts/*", "*/artifacts/*", "artifacts/*")
    path /= output_folder(file.relative_to(path) for place in places for file in path.glob(place)) or ""
    return sorted(file for file in path.iterdir() if file.is_file() and not is_hidden(file.name))


def output_folder(files: Iterable[PurePath]) -> PurePath | None:
    """Where GraphRAG last wrote its tables. Early versions made a folder `output/<time>/artifacts` for each run."""
    tables = (file for file in files if re.fullmatch(r"(create_final_)?relationships\.(parquet|csv)", file.name))
    folders = [file.parent for file in tables if file.parent.name in ("output", "artifacts")]
    return max(folders, key=lambda folder: (folder.name == "output", folder.parts), default=None)


def is_hidden(name: str) -> bool:
    """Litter from file managers and Office, and the labels that only a simulated annotator may read."""
    path = PurePosixPath(name.lower())
    return "__macosx" in path.parts or path.name.startswith((".", "~$", "gold_", "votes"))
