"""The bodies of `/v1/workbooks`."""

from typing import Annotated, Literal

from pydantic import AfterValidator, ConfigDict, Field

from ....common.http.schemas import Name, View
from ....domain.plans import Options

MAX_ROWS = 5000
"""More than anyone checks in a week. An audit that needs more takes another workbook."""
MAX_FILE_BYTES = 64 << 20
"""Three times the text of the largest workbook."""
DEFAULT_EXPERT = "workbook"
ROWS_HEADER = "Kgaudit-Rows"


def _a_persons(name: str) -> str:
    if name.endswith("/") or name.startswith("("):
        raise ValueError("a name cannot start with a bracket or end with a slash")
    return name


Expert = Annotated[Name, AfterValidator(_a_persons)]


class NewWorkbook(Options):
    model_config = ConfigDict(json_schema_extra={"examples": [{"audit_id": "9b2e6d0c41f7a385", "annotator": "Ana"}]})

    audit_id: str
    annotator: Expert = DEFAULT_EXPERT
    """Whose answers they will be. They need no second vote."""
    max_rows: int = Field(MAX_ROWS, ge=1, le=MAX_ROWS)
    """The most rows. It never has more than the audit will probably need."""
    days: float = Field(7, gt=0, le=90)
    """How long its tasks are kept from others. Answers that come later still count."""


class RejectedRow(View):
    row: int
    """Its number in the file that was sent."""
    error: str


class WorkbookReceipt(View):
    stored: int
    """New answers."""
    changed: int
    """Answers that replace one sent earlier."""
    unchanged: int
    blank: int
    """Rows with no verdict. They are asked again, if the audit needs them."""
    rejected: list[RejectedRow]
    status: Literal["running", "paused", "finished"]
    """The audit's, with these answers counted. While it is running, it needs another workbook."""


class WorkbookOut(View):
    annotator: str
    rows: int
    """Its tasks that are still unanswered and kept from others."""
