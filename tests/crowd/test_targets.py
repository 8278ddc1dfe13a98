"""Nothing here leaves the machine: names go to a stubbed resolver, and connections only to our own listeners."""

from ipaddress import ip_address

import httpx
import pytest

from kgaudit.common.http import targets
from kgaudit.common.http.targets import BadTarget, guarded_client, is_public, vetted
from kgaudit.common.settings import Settings
from tests.crowd.outside import Receiver, listening

PRIVATE = """
    127.0.0.1 127.8.8.8 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 255.255.255.255
    :: ::1 fe80::1 fe80::1%eth0 fd00::1 fec0::1 ff0e::1 ::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1
    2002:7f00:1:: 2001::1
"""
PUBLIC = "11.0.0.1 172.32.0.1 2600::1 ::ffff:11.0.0.1 64:ff9b::11.0.0.1"


@pytest.fixture
def names(monkeypatch):
    """The resolver's whole world."""
    known = {}

    async def resolve(host):
        if host not in known:
            raise OSError("unknown host")
        return known[host]

    monkeypatch.setattr(targets, "resolve", resolve)
    return known


def test_addresses_are_classified():
    assert [address for address in PRIVATE.split() if is_public(ip_address(address))] == []
    assert [address for address in PUBLIC.split() if not is_public(ip_address(address))] == []


async def test_one_private_address_among_public_ones_refuses_the_name(names):
    names |= {"public.test": ["11.0.0.1"], "mixed.test": ["11.0.0.1", "10.0.0.1"]}
    assert await vetted(httpx.URL("https://public.test"), Settings()) == ["11.0.0.1"]
    with pytest.raises(BadTarget, match="private"):
        await vetted(httpx.URL("https://mixed.test"), Settings())
    with pytest.raises(BadTarget, match="looked up"):
        await vetted(httpx.URL("https://absent.test"), Settings())


@pytest.mark.parametrize("host", ["127.0.0.1", "2130706433", "0x7f.1", "inside.test"])
async def test_by_default_loopback_is_refused_however_it_is_spelt(api, plain_id, names, host):
    names |= {"127.0.0.1": ["127.0.0.1"], "inside.test": ["127.0.0.1"]}
    audit_id = await api.audit(plain_id)
    async with listening(receiver := Receiver()) as url:
        url = url.replace("127.0.0.1", host)
        webhook = await api.post("/v1/webhooks", json={"audit_id": audit_id, "url": url})
        studio = await api.post("/v1/channels", json={"audit_id": audit_id, "label_studio": {"url": url, "token": "t"}})
    for reply in (webhook, studio):
        assert reply.status_code == 422
        assert "KGAUDIT_ALLOW_PRIVATE_TARGETS" in reply.json()["detail"]
    assert receiver.requests == []


async def test_a_name_that_turns_private_after_registration_gets_nothing(api, plain_id, monkeypatch):
    answers = iter([["11.0.0.1"]])

    async def resolve(host):
        return next(answers, ["127.0.0.1"])

    monkeypatch.setattr(targets, "resolve", resolve)
    async with listening(receiver := Receiver()) as url:
        body = {"audit_id": await api.audit(plain_id), "url": url.replace("127.0.0.1", "turncoat.test")}
        webhook = await api.call("POST", "/v1/webhooks", body)
        log = await api.until(f"/v1/webhooks/{webhook['id']}/deliveries", lambda log: log[-1]["error"], 30)
        await api.call("DELETE", f"/v1/webhooks/{webhook['id']}")
    assert "private" in log[-1]["error"]
    assert receiver.requests == []


async def test_the_connection_goes_to_the_vetted_address_and_through_no_proxy(names, monkeypatch):
    names["hooks.test"] = ["127.0.0.1"]
    async with listening(receiver := Receiver()) as url, listening(proxy := Receiver()) as proxy_url:
        for variable in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(variable, proxy_url)
        for variable in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(variable, raising=False)
        named = url.replace("127.0.0.1", "hooks.test")
        async with await guarded_client(Settings(allow_private_targets=True), 5) as client:
            await client.post(f"{named}/in?a=1", content="hello")
    (request,) = receiver.requests
    assert (str(request.url), request.text, proxy.requests) == (f"{named}/in?a=1", "hello", [])


@pytest.mark.parametrize("url", ["file:///tmp/x", "gopher://hooks.test", "https://ana:secret@hooks.test", "hooks.test"])
async def test_a_target_is_a_plain_http_url(api, plain_id, names, url):
    reply = await api.post("/v1/webhooks", json={"audit_id": await api.audit(plain_id), "url": url})
    assert reply.status_code == 422
    assert reply.json()["detail"].startswith("url:")
    assert "secret" not in reply.text
