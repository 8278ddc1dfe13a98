"""`/v1/graphs`, `/v1/audits`, `/v1/tokens`, and the messages that were set aside."""

from . import audits, cleaned, dead_letters, duplicates, graphs, suspects, tokens

ROUTERS = [
    graphs.router,
    audits.router,
    duplicates.router,
    suspects.router,
    cleaned.router,
    tokens.router,
    dead_letters.router,
]
