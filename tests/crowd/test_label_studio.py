import asyncio
import logging

import pytest
from typer.testing import CliRunner

from kgaudit.cli.main import app
from kgaudit.domain.cards import MentionCard, Passage, Span, TripleCard
from kgaudit.helper.platforms.label_studio import api as studio_api
from kgaudit.helper.platforms.label_studio.layout import task_data
from kgaudit.helper.platforms.label_studio.platform import LabelStudio
from kgaudit.helper.schemas import MentionTask, TripleTask
from tests.crowd.outside import votes
from tests.crowd.real_studio import real_studio
from tests.crowd.studio import ANA, BEN, EMAILS, Studio, chosen
from tests.harness import ADMIN, Oracle
from tests.scaled.parts import eventually

both_ways = pytest.mark.parametrize("webhooks", [True, False], ids=["webhooks", "polling"])


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    with real_studio(tmp_path_factory.mktemp("label-studio"), EMAILS) as found:
        yield Studio(*found)


@pytest.fixture(params=["mock", pytest.param("real", marks=pytest.mark.label_studio)])
def studio(request, mock):
    return mock if request.param == "mock" else request.getfixturevalue("real")


@pytest.fixture(autouse=True)
async def no_polling_afterwards(local):
    yield
    for audit in await local.call("GET", "/v1/audits"):
        await local.call("DELETE", f"/v1/audits/{audit['id']}")


@pytest.fixture
async def audit_id(local):
    return await local.audit(local.plain, design="srs")


async def votes_become(project, expected):
    async def there():
        return await votes(project.api, project.audit_id) == expected

    await eventually(there, 60)


def ids(queue):
    return [remote["data"]["kgaudit_task"] for remote in queue]


@both_ways
async def test_a_whole_audit(local, studio, webhooks, monkeypatch):
    """With webhooks, three people confirm each other's answers; by polling, one trusted person works alone."""
    monkeypatch.setattr(studio_api, "PAGE", 25)
    oracle, audit_id = Oracle(), await local.audit(local.example, margin=0.2)
    if webhooks:
        project = await studio.connect(local, audit_id, webhooks, terms={}, token=studio.personal_token)
    else:
        project = await studio.connect(local, audit_id)
    given = await project.work(oracle, EMAILS if webhooks else [ANA])

    await project.queue_when(lambda queue: not queue)
    await votes_become(project, given)
    estimate = await local.estimate(audit_id)
    await local.assert_follows(audit_id, oracle)
    assert estimate["linking"]["stopped_by"]
    assert estimate["answers"] == len(await project.tasks())
    assert estimate["answers"] >= (2 if webhooks else 1) * estimate["answered"] > 0
    assert (await local.call("GET", f"/v1/channels/{project.channel['id']}"))["label_studio"]["webhooks"] == webhooks


@both_ways
async def test_updates_deletions_and_skips_are_honoured(local, studio, audit_id, webhooks):
    project = await studio.connect(local, audit_id, webhooks)
    answered, skipped, *_ = await project.queue_when(lambda queue: len(queue) == 4)
    vote = await project.triple(answered), f"label-studio/{ANA}"

    annotation = await project.submit(answered, "Correct")
    await votes_become(project, {vote: "correct"})
    await project.call("PATCH", f"/annotations/{annotation['id']}/", chosen(answered, "Incorrect"))
    await votes_become(project, {vote: "incorrect"})
    await project.call("DELETE", f"/annotations/{annotation['id']}/")
    await votes_become(project, {})

    await project.skip(skipped)
    await project.queue_when(lambda queue: len(queue) == 4 and not {*ids([answered, skipped])} & {*ids(queue)})
    assert await project.triple(skipped) in [(await local.task(audit_id, name))["triple"]["id"] for name in "xy"]
    assert (await local.estimate(audit_id))["answers"] == 2


async def test_a_second_vote_is_blind_and_goes_to_someone_else(local, studio, audit_id):
    project = await studio.connect(local, audit_id, terms={}, queue=1)
    first = await project.next(ANA)
    await project.submit(first, "Incorrect", ANA)

    assert await project.triple(await project.next(ANA)) != await project.triple(first)
    await project.queue_when(lambda queue: not any(remote["is_labeled"] for remote in queue))
    again = await project.next(BEN)
    assert await project.triple(again) == await project.triple(first)
    assert not any(a["result"] for remote in await project.queue() for a in remote["annotations"])
    await project.submit(again, "Incorrect", BEN)
    await local.until(f"/v1/estimates/{audit_id}", lambda estimate: estimate["answered"] == 1)


async def test_obsolete_tasks_leave_the_queue_and_a_stale_page_cannot_answer_another(local, studio, audit_id):
    project = await studio.connect(local, audit_id, queue=1)
    (obsolete,) = await project.queue_when(len)
    await local.call("PUT", f"/v1/tasks/{ids([obsolete])[0]}/ruling", {"verdict": "correct"})
    (fresh,) = await project.queue_when(lambda queue: len(queue) == 1 and ids(queue) != ids([obsolete]))

    await project.submit(obsolete | {"id": fresh["id"]}, "Incorrect")
    await project.queue_when(lambda queue: queue and ids(queue) != ids([fresh]))
    assert await votes(local, audit_id) == {(await project.triple(obsolete), "(owner)"): "correct"}


async def test_neither_a_tidied_project_nor_polling_undoes_what_stands(local, studio, audit_id):
    project = await studio.connect(local, audit_id)
    tidied, retracted, unanswered, last = await project.queue_when(lambda queue: len(queue) == 4)
    kept = {(await project.triple(tidied), f"label-studio/{ANA}"): "correct"}
    await project.submit(tidied, "Correct", ANA)
    await project.submit(retracted, "Correct", BEN)
    await local.until(f"/v1/estimates/{audit_id}", lambda estimate: estimate["answers"] == 2)

    await local.call("DELETE", f"/v1/work/{audit_id}/answers", annotator=f"label-studio/{BEN}")
    for remote in (tidied, unanswered):
        await project.call("DELETE", f"/tasks/{remote['id']}/")
    await project.queue_when(lambda queue: ids([unanswered])[0] in ids(queue))
    await project.submit(last, "Unsure", ANA)
    await local.call("DELETE", f"/v1/channels/{project.channel['id']}")
    assert await votes(local, audit_id) == kept | {(await project.triple(last), f"label-studio/{ANA}"): "unsure"}


async def test_closing_removes_the_queue_and_the_webhook_and_the_project_can_be_used_again(local, studio, audit_id):
    project = await studio.connect(local, audit_id, webhooks=True)
    await project.submit(await project.next(), "Correct")
    await local.call("DELETE", f"/v1/channels/{project.channel['id']}")
    assert (await project.queue(), await project.call("GET", "/webhooks/", project=project.id)) == ([], [])

    again = await studio.connect(local, audit_id, project=project.id)
    await again.queue_when(lambda queue: len(queue) == 4)
    assert (await local.estimate(audit_id))["answers"] == 1


async def test_a_project_with_other_work_is_left_alone(local, studio, audit_id):
    config = '<View><Text name="t" value="$t"/><Choices name="c" toName="t"><Choice value="x"/></Choices></View>'
    theirs = (await studio.call("POST", "/projects/", {"title": "Theirs", "label_config": config}))["id"]
    await studio.call("POST", f"/projects/{theirs}/import", [{"data": {"t": "text"}}])
    link = {"url": studio.url, "token": studio.personal_token, "project": theirs}
    assert (await local.post("/v1/channels", json={"audit_id": audit_id, "label_studio": link})).status_code == 409
    assert (await studio.call("GET", f"/projects/{theirs}/"))["label_config"] == config


async def test_the_token_shows_in_no_reply_and_no_log(local, studio, audit_id, caplog):
    caplog.set_level(logging.DEBUG, "kgaudit")
    said, wrong = [], ["wrong-legacy-token", "wrong.personal.token", "wrong\ntoken"]
    for token in wrong:
        link = {"url": studio.url, "token": token}
        reply = await local.post("/v1/channels", json={"audit_id": audit_id, "label_studio": link})
        assert reply.status_code == 422
        assert "token" in reply.json()["detail"]
        said.append(reply.text)
    project = await studio.connect(local, audit_id, token=studio.personal_token)
    await project.queue_when(len)
    said += [project.channel, await local.call("GET", "/v1/channels", audit_id=audit_id), caplog.text]
    assert [secret for secret in ("wrong", studio.personal_token, "whsec_") if secret in str(said)] == []


async def test_one_command_connects_an_audit(local, studio):
    audit_id = await local.audit(local.plain, instructions="Is <b>this</b> so?")
    arguments = ["label-studio", audit_id, "--url", str(local.base_url), "--studio-url", studio.url, "--queue", "2"]
    environment = {"KGAUDIT_TOKEN": ADMIN, "LABEL_STUDIO_API_KEY": studio.personal_token}
    result = await asyncio.to_thread(CliRunner().invoke, app, arguments, env=environment)

    (channel,) = await local.until(f"/v1/channels?audit_id={audit_id}", lambda found: found[0]["tasks_out"] == 2, 60)
    assert (result.exit_code, result.stdout.strip()) == (0, channel["label_studio"]["url"])
    settings = await studio.call("GET", f"/projects/{channel['label_studio']['project']}/")
    assert settings["expert_instruction"] == "Is &lt;b&gt;this&lt;/b&gt; so?"


async def test_a_refused_webhook_leaves_polling(local, mock, audit_id, monkeypatch):
    monkeypatch.setattr(mock.mock, "refuses_webhooks", True)
    project = await mock.connect(local, audit_id, webhooks=True, poll_seconds=0.1)
    assert not project.channel["label_studio"]["webhooks"]
    await project.submit(await project.next(), "Correct")
    await local.until(f"/v1/estimates/{audit_id}", lambda estimate: estimate["answers"] == 1)


async def test_a_forged_webhook_is_refused(local, mock, audit_id):
    project = await mock.connect(local, audit_id, webhooks=True)
    (webhook,) = await project.call("GET", "/webhooks/", project=project.id)
    ways = {}, {"x-kgaudit-secret": "guess"}, webhook["headers"]
    replies = [await local.post(webhook["url"], json={"action": "ANNOTATION_CREATED"}, headers=way) for way in ways]
    assert [reply.status_code for reply in replies] == [401, 401, 204]


async def test_a_push_whose_reply_is_lost_is_not_repeated(local, mock, audit_id):
    mock.mock.loses_replies, mock.mock.imported = 1, []
    project = await mock.connect(local, audit_id, poll_seconds=0.3)
    path = f"/v1/channels/{project.channel['id']}"
    await local.until(path, lambda channel: channel["label_studio"]["synced_at"] and channel["tasks_out"] == 4)
    await project.queue_when(lambda queue: len(queue) == 4)
    assert mock.mock.loses_replies == 0
    assert len(mock.mock.imported) == len(set(mock.mock.imported))


@pytest.mark.parametrize(
    ("script", "pushes"),
    [(["created", "in_progress"], 1), (["in_progress", 429, 502, "in_progress"], 1), (["failed"], 2)],
)
async def test_the_hosted_edition_gets_each_task_once(local, mock, audit_id, monkeypatch, script, pushes):
    monkeypatch.setattr(mock.mock, "hosted", True)
    monkeypatch.setattr(mock.mock, "import_script", list(script))
    project = await mock.connect(local, audit_id, terms={}, queue=1)
    first = await project.next(ANA)
    await project.submit(first, "Correct", ANA)
    await project.queue_when(lambda queue: len(queue) >= 2 and not any(remote["is_labeled"] for remote in queue))
    assert await project.triple(await project.next(BEN)) == await project.triple(first)
    assert mock.mock.pushes(*ids([first])) == pushes
    assert len(everything := ids(await project.tasks())) == len(set(everything))
    await local.until(f"/v1/channels/{project.channel['id']}", lambda channel: not channel["label_studio"]["error"])


async def test_an_audit_whose_tasks_it_cannot_show_is_refused(local, mock, monkeypatch):
    monkeypatch.setattr(LabelStudio, "measures", ("triples",))
    link, projects = {"url": mock.url, "token": mock.personal_token}, len(mock.mock.projects)
    audit_id = await local.audit(local.example, measure="both")
    reply = await local.post("/v1/channels", json={"audit_id": audit_id, "label_studio": link})
    assert (reply.status_code, len(mock.mock.projects)) == (409, projects)
    assert "cannot show the tasks that measure linking" in reply.json()["detail"]


async def test_an_idle_project_gives_its_tasks_up(local, mock, audit_id):
    project = await mock.connect(local, audit_id, terms={"lease_seconds": 0.2}, poll_seconds=0.5)
    first = await project.triple(await project.next())
    await project.queue_when(lambda queue: not queue)
    assert (await local.task(audit_id))["triple"]["id"] == first


def test_users_text_is_only_in_the_fields_that_show_text():
    odd = "<img src=x> $question"
    passage = Passage("doc", f"😀 {odd} left.", (Span(2, 2 + len(odd), "mention"),))
    card = MentionCard(odd, odd, odd, (passage,))
    data = task_data(MentionTask(id="9b2e6d0c41f7a385-1", mention=card, candidates=[card]))
    assert [field for field, value in data.items() if odd in str(value)] == ["subject", "evidence"]
    assert f"😀 ⟦{odd}⟧ left." in data["evidence"]


def test_the_evidence_comes_first_and_the_whole_passage_beneath():
    filler, proof = "It rained all day. " * 40, "Ada married William."
    passage = Passage("doc", filler + proof, (Span(len(filler), len(filler + proof), "evidence"),))
    card = TripleCard("t1", "Ada", "spouse", "William", passages=(passage,))
    data = task_data(TripleTask(id="9b2e6d0c41f7a385-1", triple=card, question="supported"))
    assert data["question"] == "Does the source support this claim?"
    assert data["evidence"].startswith(proof)
    assert passage.text in data["evidence"]
