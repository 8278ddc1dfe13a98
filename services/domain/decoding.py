"""The one place that tells how a user's text file is encoded."""

import io
from pathlib import Path

import chardet

SAMPLE_BYTES = 4 << 20
"""Names in other scripts may first come far down a graph."""


def encoding_of(source: Path | bytes) -> str:
    """A file that starts as ASCII, or that is no text at all, is read as UTF-8, which says where it fails."""
    with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as stream:
        sample = stream.read(SAMPLE_BYTES)
    found = chardet.detect(sample, max_bytes=SAMPLE_BYTES, prefer_superset=False, compat_names=False)["encoding"]
    return found if found and found != "ascii" else "utf-8"
