"""How long another server has asked us to leave it alone."""

import time
from email.utils import parsedate_to_datetime


def seconds_asked(retry_after: str, longest: float) -> float:
    """`Retry-After` is a number of seconds or a date."""
    try:
        seconds = (
            int(retry_after) if retry_after.isdigit() else parsedate_to_datetime(retry_after).timestamp() - time.time()
        )
    except (ValueError, OverflowError):
        return 0
    return min(max(seconds, 0), longest)
