"""The bodies of `/v1/workbooks`."""

from typing import Literal

from pydantic import ConfigDict, Field

from ....common.http.schemas import Name, View
from ....domain.plans import Options

MAX_ROWS = 5000
"""More than anyone checks in a week. An audit that needs more takes another workbook."""
MAX_FILE_BYTES = 64 << 20
"""That many rows, saved as CSV, with passages of 2,000 words."""
DEFAULT_EXPERT = "workbook"


class NewWorkbook(Options):
    model_config = ConfigDict(json_schema_extra={"examples": [{"audit_id": "9b2e6d0c41f7a385", "annotator": "Ana"}]})

    audit_id: str
    annotator: Name = DEFAULT_EXPERT
    """Whose answers they will be. They need no second vote."""
    rows: int = Field(MAX_ROWS, ge=1, le=MAX_ROWS)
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
