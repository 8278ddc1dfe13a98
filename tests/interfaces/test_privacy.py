"""What other users of the machine can see."""

import sys
import webbrowser

import httpx
import pytest

from kgaudit import ImportOptions, example
from kgaudit.cli.session import save_results, show_console
from kgaudit.common.settings import Settings
from kgaudit.server import sign_in
from kgaudit.server.embedded import embedded
from tests.harness import ADMIN


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """In a folder that is open to all, as release 0.1.0 would have left it."""
    data = tmp_path_factory.mktemp("open")
    (data / "graphs").mkdir()
    (data / "kgaudit.db").touch()
    for path, mode in ((data, 0o755), (data / "graphs", 0o755), (data / "kgaudit.db", 0o644)):
        path.chmod(mode)
    with embedded(Settings(data=data, admin_token=ADMIN)) as running:
        yield running


def test_all_in_a_folder_that_was_there_is_private_and_results_hold_no_secret(server):
    audit, _ = server.audit(server.graph([example.FOLDER], ImportOptions()).id, {})
    channel = server.client.call(dict, "POST", "/v1/channels", json={"audit_id": audit.id})
    secrets = (ADMIN, server.token, channel["secret"], server.client.invite(audit.id, "Ana").token)
    save_results(server, audit.id)
    modes = {entry.name: entry.stat().st_mode & 0o077 for entry in server.data.iterdir()}
    assert {"kgaudit.db", "kgaudit.db-wal", "graphs", "results"} <= modes.keys()
    assert set(modes.values()) == {0}
    for file in server.data.glob("results/*/*"):
        assert not any(secret.encode() in file.read_bytes() for secret in secrets)


def test_the_browser_gets_a_link_that_works_once_and_briefly(server, monkeypatch, capsys):
    opened = []
    monkeypatch.setenv("KGAUDIT_ADMIN_TOKEN", ADMIN)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setattr(webbrowser, "open", opened.append)
    show_console(server, "audit=1", True, "At")
    monkeypatch.setattr(sign_in, "LINK_SECONDS", -1)
    show_console(server, "audit=1", True, "At")
    shown = f"{opened} {capsys.readouterr()}"
    assert (ADMIN in shown, server.token in shown) == (False, False)

    fresh, expired = opened
    places = [httpx.get(link, trust_env=False).headers["location"] for link in (fresh, fresh, expired)]
    assert places == [f"/#token={server.token}&audit=1", "/#", "/#audit=1"]
    for token in (ADMIN, server.token):
        headers = {"Authorization": f"Bearer {token}"}
        assert httpx.get(f"{server.client.url}/v1/graphs", headers=headers, trust_env=False).is_success
