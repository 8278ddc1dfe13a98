"""What an audit can measure. docs/architecture.md shows how to add a measure."""

from typing import Literal

from .completeness import COMPLETENESS
from .definition import Definition
from .duplicates import DUPLICATES
from .linking import LINKING
from .triples import TRIPLES

Measure = Literal["triples", "linking", "duplicates", "completeness"]
"""A name's place seeds its draws, so a new one goes last."""

MEASURES: dict[Measure, Definition] = {
    "triples": TRIPLES,
    "linking": LINKING,
    "duplicates": DUPLICATES,
    "completeness": COMPLETENESS,
}
