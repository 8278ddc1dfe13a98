"""The published API documents are current, and the server keeps to them."""

import asyncio
import json
import sys
from pathlib import Path

import pytest

from kgaudit.common.http import targets
from kgaudit.server.write_schema import documents
from tests.harness import ADMIN, Oracle, folder_files, serving

FOLDER = Path(__file__).parents[2] / "api-schema"
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


@pytest.mark.parametrize("name", ["openapi.json", "asyncapi.yaml"])
def test_the_documents_have_not_drifted(name):
    assert (FOLDER / name).read_text(encoding="utf-8") == documents()[name], "run `make schema`"


async def test_schemathesis_finds_no_server_error_and_no_mismatch(tmp_path, monkeypatch):
    """With the ids of a real audit, so that requests get past 404. No address that it makes up is ever called."""

    async def unresolvable(host):
        raise OSError(host)

    monkeypatch.setattr(targets, "resolve", unresolvable)
    async with serving(tmp_path / "data") as api:
        graph = (await api.upload(folder_files()))["id"]
        audit = await api.audit(graph)
        task, *_ = [task for task in await api.work(audit, Oracle(), most=30) if task["kind"] == "triple"]
        known = {"graph_id": graph, "audit_id": audit, "task_id": task["id"], "triple_id": task["triple"]["id"]}
        lines = (f"{name} = {json.dumps(value)}" for name, value in known.items())
        (tmp_path / "schemathesis.toml").write_text("\n".join(["[parameters]", *lines]))
        left_out = ("delete_audit", "cancel_audit", "pause_audit")  # they would end the audit that the rest need
        process = await asyncio.create_subprocess_exec(
            *(Path(sys.executable).with_name("schemathesis"), "run", FOLDER / "openapi.json"),
            *("--url", str(api.base_url), "--header", f"Authorization: Bearer {ADMIN}", "--checks", CHECKS),
            *("--phases", "examples,fuzzing", "--max-examples", "12", "--seed", "1", "--suppress-health-check", "all"),
            *(f"--exclude-operation-id={name}" for name in left_out),
            cwd=tmp_path,
            stdout=asyncio.subprocess.PIPE,
        )
        output, _ = await process.communicate()
    assert process.returncode == 0, output.decode()
