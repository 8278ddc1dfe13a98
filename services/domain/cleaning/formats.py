"""The kinds of file in which a cleaned graph can be saved."""

from typing import Literal, get_args

from ..errors import UserError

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
