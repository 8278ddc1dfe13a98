from kgaudit.cli.screens.display import describe
from kgaudit.sampler.schemas import AuditView
from tests.harness import plain_graph


async def test_an_unattended_audit_says_that_given_labels_wait_for_people(api):
    audit = await api.audit((await api.upload(plain_graph(5)))["id"])
    view = AuditView.model_validate(await api.call("GET", f"/v1/audits/{audit}")).model_copy(update={"labels": "0"})
    unattended = view.model_copy(update={"spec": view.spec.model_copy(update={"unattended": True})})
    assert ["they wait" in describe(each, False) for each in (view, unattended)] == [False, True]
