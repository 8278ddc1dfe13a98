"""The kinds of file in which a cleaned graph can be saved."""

from pathlib import Path
from typing import Literal, get_args

from ..errors import UserError
from ..folders import graph_files

TableFormat = Literal["csv", "tsv", "xlsx", "parquet", "json", "jsonl"]
RdfSyntax = Literal["ttl", "nt", "nq", "trig", "rdf", "owl", "jsonld"]
XmlFormat = Literal["graphml", "gexf"]
KeptFormat = Literal[TableFormat, RdfSyntax, XmlFormat]

OWN_HEADER = "Kgaudit-Own-Form"
"""`true` if the file is in the user's own form, and `false` if it is a plain table of the triples."""
PLAIN_TABLE = (
    "a plain table of the triples as they were read, because the graph's own rows cannot be copied into this format "
    "or its files are no longer at hand"
)


def kept_format(ending: str, layout: str | None) -> KeptFormat:
    """The format that a file's name ends in, if a graph of this layout can be saved in it."""
    allowed: list[KeptFormat] = list(get_args(TableFormat))
    allowed += get_args(RdfSyntax) if layout == "rdf" else ()
    allowed += get_args(XmlFormat) if layout in ("graphml", "lightrag") else ()
    for name in allowed:
        if name == ending.lower().removeprefix("."):
            return name
    raise UserError(f"This graph can be saved as .{', .'.join(allowed)}, and not as {ending[:20] or 'that'!r}.")


def check_outputs(inputs: list[Path], *outputs: Path) -> None:
    """Refuse a place that cannot or must not be written, before anyone has spent an hour answering."""
    taken = {file.resolve() for path in inputs for file in graph_files(path)}
    folders = {file.parent.resolve() for path in inputs if path.is_dir() for file in graph_files(path)}
    for output in outputs:
        if output.resolve().parent in folders:
            raise UserError(f"{output} is among the graph's own files, and could be read as one. Save it elsewhere.")
        if output.resolve() in taken:
            raise UserError(f"{output} is a file of the graph, or is named twice. Choose another name.")
        if not output.parent.is_dir() or output.is_dir():
            raise UserError(f"Cannot write {output}: it must be a file in a folder that exists.")
        taken.add(output.resolve())
