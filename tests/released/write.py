"""Writes the files in this folder. It runs in a checkout of the release that they stand for: see README.md."""

import asyncio
import json
import sys
import tempfile
import zipfile
from pathlib import Path

from kgaudit.common.settings import Settings
from kgaudit.server.backup import back_up
from tests.crowd.outside import Platform
from tests.harness import Oracle, folder_files, serving


def next_version(files):
    """The example graph less every tenth triple."""
    header, *rows = files["triples.tsv"].splitlines(keepends=True)
    return files | {"triples.tsv": header + b"".join(row for number, row in enumerate(rows) if number % 10)}


async def run_audits(api):
    oracle, files = Oracle(), folder_files()
    graph = (await api.upload(files, name="example"))["id"]
    finished = await api.audit(graph, margin=0.1, name="finished")
    await api.work(finished, lambda task: {"verdict": "unsure"}, "lazy", most=3)
    await api.call("DELETE", f"/v1/work/{finished}/answers", annotator="lazy")
    await api.work(finished, oracle)

    gate = await api.audit(graph, threshold=0.5, name="gate")
    await api.work(gate, oracle)

    edited = (await api.upload(next_version(files), name="example"))["id"]
    reaudit = await api.audit(edited, margin=0.08, baseline=finished, name="reaudit")
    await api.work(reaudit, oracle)

    crowd = await api.audit(graph, margin=0.15, measure="triples", name="crowd")
    tokens = {name: await api.invite(crowd, name) for name in ("ana", "ben")}
    for _ in range(3):
        for name, token in tokens.items():
            await api.work(crowd, oracle, name, token, most=2)

    channel = await api.audit(graph, margin=0.15, measure="triples", name="channel")
    platform = await Platform.opened(api, channel, name="acme", trusted=True)
    for task in await platform.tasks(2):
        data = {"task_id": task["id"], "worker": "w1", **oracle(task)}
        report = {"type": "answer.created", "timestamp": "2027-01-01T00:00:00Z", "data": data}
        (await platform.post("reports", report)).raise_for_status()
    await api.until(f"/v1/estimates/{channel}", lambda estimate: estimate["answers"] == 2)

    audits = {"finished": finished, "gate": gate, "reaudit": reaudit, "crowd": crowd, "channel": channel}
    return audits, tokens, {"id": platform.id, "audit_id": channel, "secret": platform.secret}


async def write(data, target):
    async with serving(data) as api:
        audits, tokens, channel = await run_audits(api)
        await asyncio.sleep(2)
        inbox = api.app.state.collector.inbox
        inbox._wake = lambda audit_id: None  # from now on, the collector reads its mail only when it is asked something
        await api.work(audits["crowd"], Oracle(), "ana", tokens["ana"], most=2)
        await api.work(audits["crowd"], Oracle(), "ben", tokens["ben"], most=1)
    await back_up(Settings(data=data), target / "backup.zip")
    with zipfile.ZipFile(target / "data.zip", "w", zipfile.ZIP_LZMA) as archive:
        for file in sorted(data.rglob("*")):
            archive.write(file, file.relative_to(data))
    async with serving(data) as api:
        estimates = {name: await api.estimate(audit) for name, audit in audits.items()}
        with zipfile.ZipFile(target / "exports.zip", "w", zipfile.ZIP_LZMA) as archive:
            for name, audit in audits.items():
                archive.writestr(f"{name}.json", (await api.get(f"/v1/estimates/{audit}/export")).content)
    known = {"estimates": estimates, "tokens": tokens, "channel": channel}
    (target / "known.json").write_text(json.dumps(known, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(write(Path(scratch), Path(sys.argv[1])))
