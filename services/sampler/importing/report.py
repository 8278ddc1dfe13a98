"""How the files were read. A dropped row changes what is estimated, so every one is accounted for."""

from pydantic import BaseModel

from ...domain.comparisons import Pairing
from .options import Layout

ROWS_LISTED = 1_000
SKIPPED_FILE = "skipped.csv"
"""In the graph's folder: every row that was left out, however many."""


class PreviewTriple(BaseModel):
    id: str
    subject: str
    predicate: str
    object: str
    """The three names as in the input."""
    shown_as: tuple[str, str, str]
    """The same three as a task shows them."""
    description: str | None = None
    scores: dict[str, float | None] = {}
    source: str | None = None
    text: str | None = None
    """The start of its passage."""


class SkippedRow(BaseModel):
    file: str
    line: int
    """From 1. In a format without lines, the number of the row, edge or statement."""
    reason: str


class ImportReport(BaseModel):
    triples: int
    mentions: int
    rules: int
    skipped: int
    """Rows that could not be used, duplicates included."""
    preview: list[PreviewTriple]
    layout: Layout | None
    """None if there are only rules."""
    files: list[str] = []
    """Those that were read."""
    columns: list[str] = []
    """The headings found in the table of triples."""
    mapping: dict[str, str] = {}
    """The column that each role and score was read from."""
    entities: int = 0
    predicates: int = 0
    sources: int = 0
    rule_instances: int = 0
    duplicates: int = 0
    """Skipped rows that say nothing new: the same claim from the same source, with no id of their own."""
    repeats: int = 0
    """Triples that state an earlier one again under another id or source. They are kept, and each counts."""
    filtered: int = 0
    """Triples left out by the filter on predicates."""
    skipped_rows: list[SkippedRow] = []
    """The first 1,000."""
    notes: list[str] = []
    pair: Pairing | None = None
    """Set if it was made from two other graphs, to compare them."""
