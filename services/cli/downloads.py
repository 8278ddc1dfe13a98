"""Saving what an audit leaves behind, in the format that the file's name says."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from ..domain.errors import UserError

if TYPE_CHECKING:
    from ..client import Download

REPORTS: dict[str, "Download"] = {"html": "report.html", "htm": "report.html", "json": "report.json"}
EXPORTS: dict[str, "Download"] = {
    "json": "export.json",
    "csv": "labels.csv",
    "jsonl": "labels.jsonl",
    "xlsx": "labels.xlsx",
}
MERGES: dict[str, "Download"] = {"csv": "merges.csv", "json": "merges.json"}


def format_named(output: Path | None, formats: Mapping[str, "Download"], asked: str | None = None) -> "Download":
    """The format that was asked for, or else the one that the name ends in. A name with no ending gets the first."""
    ending = output.suffix.lower().removeprefix(".") if output else ""
    if asked and ending in formats and ending != asked:
        raise UserError(f"{output} is no name for a file of {asked}. End it in .{asked}.")
    if (chosen := asked or ending or next(iter(formats))) not in formats:
        raise UserError(f"Cannot write a .{ending} file. End the name in one of .{', .'.join(formats)}.")
    return formats[chosen]


def save(content: bytes, output: Path | None) -> None:
    if output is None:
        sys.stdout.buffer.write(content)
        return
    try:
        output.write_bytes(content)
    except OSError as error:
        raise UserError(f"Cannot write {output}: {error.strerror}.") from None
