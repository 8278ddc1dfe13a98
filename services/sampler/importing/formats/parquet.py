"""Parquet. A file with its rows inside lists or structs is read as the JSON that it equals."""

import duckdb

from ....domain.errors import UserError
from ..files import InputFile
from ..quoting import file_literal
from ..tables import NO_REMARKS, Table, Wanted
from ..workspace import Workspace
from .json_rows import read_as_json


def read_parquet(work: Workspace, file: InputFile, wanted: Wanted) -> Table:
    scan = f"read_parquet({file_literal(file.path)}, hive_partitioning = false)"
    try:
        types = {row[0]: row[1] for row in work.db.execute(f"DESCRIBE FROM {scan}").fetchall()}
    except duckdb.Error:
        raise UserError(f"{file.name} is damaged, or is not a Parquet file.") from None
    nested = [kind.endswith("]") or kind.startswith(("STRUCT", "MAP")) for kind in types.values()]
    if any(nested) and (wanted.rows or not (wanted.is_row or wanted.is_header)(list(types))):
        return read_as_json(work, file, f"FROM {scan}", wanted)
    names = [f"c{column}" for column in range(len(types))]
    cells = [f"in_words(to_json({n})::VARCHAR) AS {n}" if inner else n for n, inner in zip(names, nested, strict=True)]
    rows = f"{scan} WITH ORDINALITY AS cells({', '.join(names)}, line)"
    query, typed = (f"SELECT line, {NO_REMARKS}, {', '.join(columns)} FROM {rows}" for columns in (cells, names))
    return Table(file.name, list(types), query, typed_query=typed)
