"""Labels and breakdowns as pandas data frames. Nothing else needs pandas."""

from collections.abc import Iterable
from dataclasses import asdict, fields
from importlib import import_module
from typing import Any

from ...domain.errors import UserError
from ...domain.groups import Breakdown, GroupResult
from .label_files import table
from .schemas import LabelRow


def labels_frame(rows: list[LabelRow]) -> Any:
    """With the columns of the CSV."""
    header, *lines = table(rows)
    return _pandas().DataFrame(lines, columns=header)


def breakdowns_frame(breakdowns: Iterable[Breakdown]) -> Any:
    rows = [{"by": breakdown.by} | asdict(group) for breakdown in breakdowns for group in breakdown.groups]
    return _pandas().DataFrame(rows, columns=["by", *(field.name for field in fields(GroupResult))])


def _pandas() -> Any:
    try:
        return import_module("pandas")
    except ImportError:
        raise UserError("A data frame needs pandas: pip install pandas.") from None
