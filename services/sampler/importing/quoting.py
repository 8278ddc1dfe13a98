"""Users' text, made safe to stand in SQL or in a message."""

import glob
from collections.abc import Sequence
from pathlib import Path


def literal(text: object) -> str:
    """An SQL string."""
    return "('" + str(text).replace("'", "''").replace("\0", "' || chr(0) || '") + "')"


def file_literal(path: Path) -> str:
    """An SQL string that a `read_*` function takes for this file alone."""
    return literal(glob.escape(str(path)))


def excerpt(text: str, length: int = 60) -> str:
    """A user's value, fit to stand in a message."""
    return repr(text if len(text) <= length else text[:length] + "…")


def listing(names: Sequence[str], most: int = 30) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(excerpt, names[:most])) + more


def identifier(heading: str) -> str:
    return '"' + (heading.replace('"', '""').replace("\0", "") or " ") + '"'


def sql_list(texts: Sequence[str]) -> str:
    return f"[{', '.join(map(literal, texts))}]"


def json_pointer(*keys: str) -> str:
    """An SQL string that names a field of a JSON object, whatever characters its keys hold."""
    return literal("".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys))
