"""Every route against every kind of token."""

import httpx
import pytest

from kgaudit.common.settings import Settings
from kgaudit.server.app import create_app
from tests.harness import ADMIN, plain_graph

ADMIN_ONLY = {"admin"}
READERS = ADMIN_ONLY | {"viewer", "viewer of all"}
ITS_ANNOTATOR = ADMIN_ONLY | {"annotator"}
ANNOTATORS = ITS_ANNOTATOR | {"colleague"}
MEMBERS = READERS | ANNOTATORS
ANY_TOKEN = MEMBERS | {"viewer of another", "annotator of another"}
EVERYONE = ANY_TOKEN | {"none", "wrong", "revoked"}
NO_TOKEN = set()
"""These take a channel's signature or secret, and no token will do."""

ADMITTED = {
    "upload_graph": ADMIN_ONLY,
    "list_graphs": ADMIN_ONLY,
    "get_graph": ADMIN_ONLY,
    "get_skipped_rows": ADMIN_ONLY,
    "delete_graph": ADMIN_ONLY,
    "create_audit": ADMIN_ONLY,
    "list_audits": READERS | {"viewer of another"},
    "forecast_audit": ADMIN_ONLY,
    "get_audit": READERS,
    "change_audit": ADMIN_ONLY,
    "pause_audit": ADMIN_ONLY,
    "resume_audit": ADMIN_ONLY,
    "create_token": ADMIN_ONLY,
    "list_tokens": ADMIN_ONLY,
    "get_identity": ANY_TOKEN,
    "revoke_token": ADMIN_ONLY,
    "list_dead_letters": ADMIN_ONLY,
    "retry_dead_letter": ADMIN_ONLY,
    "next_task": ANNOTATORS,
    "answer_task": ITS_ANNOTATOR,
    "skip_task": ITS_ANNOTATOR,
    "undo_answer": ITS_ANNOTATOR,
    "rule_on_task": ADMIN_ONLY,
    "get_briefing": MEMBERS,
    "list_annotators": READERS,
    "list_answers": READERS,
    "retract_answers": ADMIN_ONLY,
    "list_conflicts": READERS,
    "explain_label": READERS,
    "explain_mention": READERS,
    "rule_on_label": ADMIN_ONLY,
    "lease_batch": NO_TOKEN,
    "receive_report": NO_TOKEN,
    "receive_label_studio_news": NO_TOKEN,
    "open_channel": ADMIN_ONLY,
    "list_channels": ADMIN_ONLY,
    "get_channel": ADMIN_ONLY,
    "close_channel": ADMIN_ONLY,
    "rotate_channel_secret": ADMIN_ONLY,
    "open_panel": ADMIN_ONLY,
    "list_panels": ADMIN_ONLY,
    "close_panel": ADMIN_ONLY,
    "join_panel": EVERYONE,  # the panel's code is the credential
    "get_estimate": READERS,
    "get_history": READERS,
    "get_report": READERS,
    "get_labels": READERS,
    "get_export": READERS,
    "create_webhook": ADMIN_ONLY,
    "list_webhooks": ADMIN_ONLY,
    "delete_webhook": ADMIN_ONLY,
    "rotate_webhook_secret": ADMIN_ONLY,
    "list_deliveries": ADMIN_ONLY,
    "rename_graph": ADMIN_ONLY,
    "pair_graphs": ADMIN_ONLY,
    "send_labels": ADMIN_ONLY,
    "check_graph": ADMIN_ONLY,
    "get_faulty_rows": ADMIN_ONLY,
    "undo_ruling": ADMIN_ONLY,
    "undo_ruling_on_label": ADMIN_ONLY,
    "readmit_annotator": ADMIN_ONLY,
    "withdraw_rule": ADMIN_ONLY,
    "make_workbook": ADMIN_ONLY,
    "list_workbooks": ADMIN_ONLY,
    "return_workbook": ADMIN_ONLY,
    "cancel_workbook": ADMIN_ONLY,
    "get_kept": ADMIN_ONLY,
    "get_dropped": ADMIN_ONLY,
    "get_breakdowns": READERS,
    "get_merges": READERS,
    "list_skips": READERS,
    "list_suspects": READERS,
    "undo_skip": ITS_ANNOTATOR,
    "read_source": ITS_ANNOTATOR,  # and viewers, once the task is answered
    "search_claims": ANNOTATORS,
    "search_entities": ANNOTATORS,
    "get_liveness": EVERYONE,
    "get_readiness": EVERYONE,
    "get_metrics": EVERYONE,
    "cancel_audit": ADMIN_ONLY,
    "delete_audit": ADMIN_ONLY,
}
OPERATIONS = {
    operation["operationId"]: (method, path)
    for path, methods in create_app(Settings()).openapi()["paths"].items()
    for method, operation in methods.items()
}


@pytest.fixture(scope="module")
async def graph_id(api):
    return (await api.upload(plain_graph(50)))["id"]


def test_the_table_names_every_route():
    assert ADMITTED.keys() == OPERATIONS.keys()


async def test_each_route_admits_only_its_tokens(api, graph_id):
    audit, other = await api.audit(graph_id), await api.audit(graph_id)
    revoked = await api.call("POST", "/v1/tokens", {"role": "viewer", "name": "gone"})
    await api.call("DELETE", f"/v1/tokens/{revoked['id']}")
    tokens = {
        "none": None,
        "wrong": "guess",
        "revoked": revoked["token"],
        "viewer": await api.invite(audit, "wall", role="viewer"),
        "viewer of all": await api.invite(None, "wall", role="viewer"),
        "viewer of another": await api.invite(other, "wall", role="viewer"),
        "annotator": await api.invite(audit, "ann"),
        "colleague": await api.invite(audit, "bob"),
        "annotator of another": await api.invite(other, "ann"),
        "admin": ADMIN,
    }
    ids = dict.fromkeys(("token_id", "webhook_id", "code"), "0" * 16) | {
        "graph_id": graph_id,
        "audit_id": audit,
        "channel_id": (await api.call("POST", "/v1/channels", {"audit_id": audit, "name": "platform"}))["id"],
        "letter_id": 0,
    }
    bodies = {"next_task": {"audit_id": audit}, "answer_task": {"verdict": "correct"}}
    assert tokens.keys() == EVERYONE
    listed = await api.call("GET", "/v1/audits", token=tokens["viewer"])
    assert [entry["id"] for entry in listed] == [audit]

    async with httpx.AsyncClient(base_url=api.base_url, timeout=60, trust_env=False) as stranger:
        for name, expected in ADMITTED.items():
            (method, path), admitted = OPERATIONS[name], set()
            if "{task_id}" in path:
                ids["task_id"] = (await api.task(audit, "ann", tokens["annotator"]))["id"]
            path += "?id=source" * (name == "read_source")
            for kind, token in tokens.items():
                headers = {"Authorization": f"Bearer {token}"} if token else {}
                reply = await stranger.request(method, path.format(**ids), headers=headers, json=bodies.get(name, {}))
                assert reply.status_code != 500, (name, kind)
                if reply.status_code not in (401, 403):
                    admitted.add(kind)
            assert admitted == expected, name


async def test_an_annotator_cannot_act_under_another_name(api, graph_id):
    audit = await api.audit(graph_id)
    as_ann = {"Authorization": f"Bearer {await api.invite(audit, 'ann')}"}
    reply = await api.post("/v1/tasks/next", json={"audit_id": audit, "annotator": "bob"}, headers=as_ann)
    assert reply.status_code == 403
