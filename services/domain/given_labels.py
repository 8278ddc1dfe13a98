"""Labels that people had before the audit. They were not drawn at random, so each speaks for its own triple alone."""

from dataclasses import dataclass

from .inference_graphs import TripleNode, Verdict

MOST_LABELS = 50_000
"""They are stored with the audit, by every service."""
MOST_FILE_BYTES = 2**26


@dataclass(frozen=True, slots=True)
class GivenLabels:
    id: str
    labels: tuple[tuple[TripleNode, Verdict], ...]


@dataclass(frozen=True, slots=True)
class UnmatchedRow:
    row: int | None
    """From 1, as a spreadsheet numbers it. Null for a value in a column of the graph."""
    text: str
    reason: str

    def __str__(self) -> str:
        return f"{f'Row {self.row}' if self.row else 'Triple'} ({self.text}) {self.reason}."


@dataclass(frozen=True, slots=True)
class MatchedLabels:
    id: str
    """Pass it as `labels` when starting an audit of this graph."""
    correct: int
    incorrect: int
    """Counts of triples."""
    ignored: int
    """Rows that are blank, unsure or about a mention."""
    unmatched: tuple[UnmatchedRow, ...]

    def __str__(self) -> str:
        counts = {"Blank, unsure or not about a triple": self.ignored, "Not used": len(self.unmatched)}
        rest = "".join(f" {name}: {count:,}." for name, count in counts.items() if count)
        return f"Labels given: {self.correct:,} correct and {self.incorrect:,} incorrect.{rest}"
