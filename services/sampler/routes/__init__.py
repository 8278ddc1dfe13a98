"""`/v1/graphs`, `/v1/audits`, `/v1/tokens`, and the messages that were set aside."""

from . import audits, checks, claims, cleaned, dead_letters, duplicates, graphs, labels, suspects, tokens

ROUTERS = [
    graphs.router,
    checks.router,
    labels.router,
    audits.router,
    claims.router,
    duplicates.router,
    suspects.router,
    cleaned.router,
    tokens.router,
    dead_letters.router,
]
