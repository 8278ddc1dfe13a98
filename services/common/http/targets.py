"""Requests to addresses that users give, which must not reach the server's own network unless the operator says so."""

import asyncio
import functools
import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from typing import Annotated

import httpx
from pydantic import AfterValidator, HttpUrl

from ...domain.errors import UserError
from ..settings import Settings

CONNECT_SECONDS = 5

_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
_tls = functools.cache(httpx.create_ssl_context)


class BadTarget(UserError):
    """A host that has no address, or one that may not be called."""


def _usable(url: HttpUrl) -> HttpUrl:
    if url.username or url.password:
        raise ValueError("the URL may not hold a user name or a password")
    try:
        httpx.URL(str(url))
    except httpx.InvalidURL:
        raise ValueError("the URL's host is not valid") from None
    return url


Target = Annotated[HttpUrl, AfterValidator(_usable)]


def is_public(address: IPv4Address | IPv6Address) -> bool:
    """An IPv6 address that wraps an IPv4 one is judged by what it wraps."""
    if isinstance(address, IPv4Address):
        return address.is_global and not address.is_multicast
    wrapped = IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped or address.sixtofour
    return is_public(wrapped) if wrapped else address.is_global and address in _UNICAST


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


async def vetted(url: httpx.URL, settings: Settings) -> list[str]:
    """The addresses of the URL's host, if all of them may be called."""
    try:
        addresses = await resolve(url.raw_host.decode())
    except (OSError, UnicodeError):
        raise BadTarget(f"The host {url.raw_host.decode()!r} could not be looked up.") from None
    if not (settings.allow_private_targets or all(is_public(ip_address(address)) for address in addresses)):
        raise BadTarget(
            f"{url.raw_host.decode()} is a private or loopback address. "
            "To allow such targets, start the server with KGAUDIT_ALLOW_PRIVATE_TARGETS=true."
        )
    return addresses


class _Vetting(httpx.AsyncHTTPTransport):
    """Connects to the very address that it has vetted, so a name cannot be pointed elsewhere in between."""

    settings: Settings

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        *others, last = await vetted(request.url, self.settings)
        for address in others:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return await super().handle_async_request(_pinned(request, address))
        return await super().handle_async_request(_pinned(request, last))


def _pinned(request: httpx.Request, address: str) -> httpx.Request:
    """The `Host` header and the certificate's check keep the name."""
    return httpx.Request(
        request.method,
        request.url.copy_with(host=address),
        headers=request.headers,
        stream=request.stream,
        extensions={**request.extensions, "sni_hostname": request.url.raw_host.decode()},
    )


async def guarded_client(settings: Settings, seconds: float) -> httpx.AsyncClient:
    """For one host. It follows no redirect and uses no proxy, since either would get round the check."""
    transport = _Vetting(verify=await asyncio.to_thread(_tls))
    transport.settings = settings
    timeout = httpx.Timeout(seconds, connect=CONNECT_SECONDS)
    return httpx.AsyncClient(transport=transport, trust_env=False, timeout=timeout, headers={"user-agent": "kgaudit"})
