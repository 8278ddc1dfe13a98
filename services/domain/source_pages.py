"""Reading on in a source that is too long for a task to hold. The helper checks who asks; the sampler has the text."""

from pydantic import BaseModel

SOURCE_PAGE = "sampler.source-page"
"""The bus subject. The reply is a `Passage`, or null if the audit's graph no longer has the source."""
PAGE = 5_000
"""Characters, or three to four minutes of reading."""


class PageWanted(BaseModel):
    audit_id: str
    source: str
    length: int
    """Of the source, in code points. It tells two versions of one source apart."""
    start: int
    backwards: bool
    """The page ends at `start`."""
    find: str
    """If given, the page is the one around the next place from `start` on that has these words."""
