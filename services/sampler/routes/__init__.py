"""`/v1/graphs`, `/v1/audits`, `/v1/tokens`, and the messages that were set aside."""

from . import audits, cleaned, dead_letters, graphs, suspects, tokens

ROUTERS = [graphs.router, audits.router, suspects.router, cleaned.router, tokens.router, dead_letters.router]
