"""Picks a file's reader by its first bytes, because names mislead: Excel saves TSV as `.txt` and `.csv`."""

from ....domain.errors import TooLarge
from ..files import InputFile
from ..tables import Table, Wanted
from ..workspace import Workspace
from .delimited import read_delimited
from .json_rows import read_json
from .parquet import read_parquet
from .workbook import read_workbook
from .xml_graphs import read_xml_graph

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
XML_SUFFIXES = (".graphml", ".gexf")
TABLE_SUFFIXES = (
    ".tsv",
    ".csv",
    ".tab",
    ".txt",
    ".sif",
    ".dict",
    ".del",
    ".parquet",
    *JSON_SUFFIXES,
    *WORKBOOK_SUFFIXES,
)


def open_table(work: Workspace, file: InputFile, wanted: Wanted) -> Table:
    start = file.head(4)
    if start == b"PAR1" or file.suffix == ".parquet":
        return read_parquet(work, file, wanted)
    if start in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0") or file.suffix in (".xlsx", ".ods"):
        return read_workbook(work, file, wanted.is_header, wanted.sheet)
    if is_xml_graph(file):
        return read_xml_graph(work, file)
    if file.suffix in JSON_SUFFIXES or start.startswith((b'{"', b'[{"', b"{\n", b"[\n", b"{\r", b"[\r", b"```j")):
        try:
            return read_json(work, file, wanted)
        except RecursionError:
            raise TooLarge(f"{file.name} is nested too deeply to hold rows.") from None
    return read_delimited(work, file, wanted.is_header)


def is_xml_graph(file: InputFile) -> bool:
    named = file.suffix in XML_SUFFIXES
    return named or (file.suffix == ".xml" and any(tag in file.head(4096) for tag in (b"<graphml", b"<gexf")))
