"""Reads a PostgreSQL URL as libpq does.

asyncpg understands most of it, such as several hosts and `sslmode`. It would send libpq's other options to the server
as settings, and be refused.
"""

import ssl
from dataclasses import dataclass
from urllib.parse import quote, unquote, urlencode

from ...domain.errors import UserError

_SERVER_SETTINGS = {
    "application_name": "application_name",
    "keepalives_idle": "tcp_keepalives_idle",
    "keepalives_interval": "tcp_keepalives_interval",
    "keepalives_count": "tcp_keepalives_count",
}
"""The server sends the keepalives that libpq would. They keep the same connection open."""
_WITHOUT_EFFECT = ("keepalives", "fallback_application_name", "load_balance_hosts", "sslcompression", "sslsni")
"""Nothing that is stored, and no protection, depends on these."""


@dataclass(frozen=True)
class Target:
    url: str
    """With only the options that asyncpg or the server knows."""
    timeout: float | None
    settings: dict[str, str]
    ssl: ssl.SSLContext | None
    """None leaves it to the URL."""


def read(url: str) -> Target:
    place, _, query = url.partition("://")[2].partition("?")
    pairs = (option.partition("=") for option in query.split("&") if option)
    options = {unquote(name): unquote(value) for name, _, value in pairs if name not in _WITHOUT_EFFECT}
    settings = {setting: options.pop(name) for name, setting in _SERVER_SETTINGS.items() if name in options}
    try:
        timeout = max(0, int(options.pop("connect_timeout", 0))) or None
    except ValueError:
        raise UserError("`connect_timeout` in KGAUDIT_DATABASE_URL must be a whole number of seconds.") from None
    if options.pop("gssencmode", None) == "require":
        raise UserError("KGAUDIT_DATABASE_URL asks for GSSAPI encryption, which kgaudit lacks. Use `sslmode`.")
    context = _tls(options)
    return Target(f"postgresql://{place}?{urlencode(options, quote_via=quote)}", timeout, settings, context)


def _tls(options: dict[str, str]) -> ssl.SSLContext | None:
    """asyncpg cannot bind a login to its channel. Verifying the server's certificate stops the same impostor."""
    binding, root = options.pop("channel_binding", None), options.get("sslrootcert")
    if binding != "require" and root != "system":
        return None
    options["sslmode"] = "verify-full"
    if root not in (None, "system"):
        return None
    context = ssl.create_default_context()
    if "sslcert" in options:
        context.load_cert_chain(options["sslcert"], options.get("sslkey"), options.get("sslpassword"))
    return context
