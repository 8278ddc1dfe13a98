"""All of a long source is within reach of whoever has its task."""

import asyncio
import io

from kgaudit.cli.screens.tasks import ASK
from kgaudit.client import Client
from tests.harness import ADMIN

TEXT = "🙂 Prologue. " + "".join(f"Rain fell on roof {n}. " for n in range(3000)) + "Ann sued Bob. The very end."
FILES = {
    "triples.csv": "subject,predicate,object,source\nAnn,sued,Bob,book\n",
    "sources.csv": f"id,text\nbook,{TEXT}\nsecret,{TEXT[::-1]}\n",
}


async def test_the_pages_add_up_to_the_source_for_the_tasks_holder_alone(api):
    audit = await api.audit((await api.upload(FILES))["id"])
    ana, bob = [await api.invite(audit, name, trusted=True) for name in ("Ana", "Bob")]
    viewer = await api.invite(audit, "Vi", role="viewer")
    task = await api.task(audit, "Ana", ana)
    path = f"/v1/tasks/{task['id']}/source"

    async def status(token, source="book"):
        return (await api.get(path, params={"id": source}, headers={"Authorization": f"Bearer {token}"})).status_code

    read = ""
    while len(read) < len(TEXT):
        read += (await api.call("GET", path, token=ana, id="book", start=len(read)))["text"].strip("…")
    assert read == TEXT
    assert (await api.call("GET", path, id="book", start=11, backwards=True))["text"] == "🙂 Prologue.…"
    page = await api.call("GET", path, id="book", start=50_000, find="ROOF 700.")
    assert [page["text"][span["start"] : span["end"]] for span in page["spans"]] == ["roof 700."]
    assert (await api.call("GET", path, id="book", find="snow"))["spans"] == []
    assert [await status(bob), await status(viewer), await status(ana, "secret")] == [403, 403, 404]
    await api.answer(task, {"verdict": "correct"}, "Ana", ana)
    assert await status(viewer) == 200


async def test_the_terminal_reads_on(api, monkeypatch, capsys):
    audit = await api.audit((await api.upload(FILES))["id"])
    monkeypatch.setattr("sys.stdin", io.StringIO("n\nr\nt\n/snow\n/roof 2000.\np\nd\ny\n"))

    def ask():
        with Client(str(api.base_url), ADMIN) as client:
            return ASK["triple"](next(client.tasks(audit)), client)

    assert (await asyncio.to_thread(ask)).verdict == "correct"
    shown = " ".join(capsys.readouterr().out.split())
    assert all(words in shown for words in ("Prologue", "does not have", "roof 2000.", "roof 1900."))
