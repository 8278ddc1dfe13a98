"""Graph files that go missing, disks that fill, and backups that are killed."""

import errno
import shutil
import signal
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from python_multipart.multipart import FormParser

from kgaudit.common.settings import Settings
from kgaudit.domain.errors import UserError
from kgaudit.domain.inference_graphs import Verdict
from kgaudit.sampler.importing.options import ImportOptions
from kgaudit.sampler.integrity import damage, open_whole
from kgaudit.server.backup import back_up, restore
from kgaudit.server.drafts import draft_folder
from kgaudit.server.embedded import embedded
from tests.harness import all_correct, folder_files, serving
from tests.scaled.parts import kgaudit


@pytest.fixture(scope="module")
async def stored(tmp_path_factory):
    """A stopped server's folder, its graph's id, and two audits of it with three answers each."""
    data = tmp_path_factory.mktemp("stored")
    async with serving(data) as api:
        graph = (await api.upload(folder_files()))["id"]
        audits = [await api.audit(graph, measure="triples") for _ in range(2)]
        for audit in audits:
            await api.work(audit, all_correct, most=3)
    return data, graph, audits


@pytest.fixture
def copy(stored, tmp_path):
    data, graph, audits = stored
    shutil.copytree(data, tmp_path / "data")
    return tmp_path / "data", tmp_path / "data" / "graphs" / graph, audits


def test_every_lost_file_is_noticed_or_made_again(copy):
    _, folder, _ = copy
    files = [file for file in folder.rglob("*") if file.is_file() and file.name != "files.json"]
    for file in (file for file in files if "derived" not in file.parts):
        content = file.read_bytes()
        file.write_bytes(content[:-1])
        assert damage(folder), file
        file.unlink()
        assert damage(folder), file
        file.write_bytes(content)
    assert damage(folder) is None
    derived = next(folder.glob("derived/features*/*.npy"))
    derived.unlink()
    assert open_whole(folder).derived(derived.parent.name, lambda: {"anew": np.ones(1)}).keys() == {"anew"}


async def test_an_audit_without_its_graph_is_backed_up_cancelled_and_deleted(copy, tmp_path):
    data, folder, (first, second) = copy
    shutil.rmtree(folder)
    code, output = await kgaudit("backup", tmp_path / "saved.zip", "--data", data)
    assert (code, "incomplete" in output, folder.name in output) == (1, True, True), output
    restored = await restore(Settings(data=tmp_path / "new"), tmp_path / "saved.zip")
    assert list(restored.damaged) == [folder.name]
    async with serving(tmp_path / "new") as api:
        assert (await api.estimate(first))["answers"] == 3
        refused = await api.patch(f"/v1/audits/{first}", json={"margin": 0.01})
        assert (refused.status_code, "files are incomplete" in refused.text) == (409, True)
        assert (await api.call("POST", f"/v1/audits/{first}/cancel"))["status"] == "cancelled"
        for path in (f"audits/{first}", f"audits/{second}", f"graphs/{folder.name}"):
            await api.call("DELETE", f"/v1/{path}")
    assert not list((tmp_path / "new" / "graphs").iterdir())


async def test_an_audit_carries_on_when_a_lost_file_is_put_back(copy, tmp_path):
    data, folder, (audit, _) = copy
    (folder / "arrays" / "object.npy").rename(tmp_path / "kept")
    assert "object.npy" in (await back_up(Settings(data=data), tmp_path / "saved.zip")).damaged[folder.name]
    async with serving(data) as api:
        assert (await api.patch(f"/v1/audits/{audit}", json={"margin": 0.04})).status_code == 409
        (tmp_path / "kept").rename(folder / "arrays" / "object.npy")
        await api.call("PATCH", f"/v1/audits/{audit}", {"margin": 0.04})
        assert len(await api.work(audit, all_correct, most=15)) == 15


def test_importing_the_same_files_mends_a_graph_but_other_rows_do_not(tmp_path):
    file, rows = tmp_path / "graph.tsv", [f"s{n}\tp\to{n}\n" for n in range(300)]

    def answer_one(rewritten=None):
        if rewritten:
            file.write_text("".join(["subject\tpredicate\tobject\n", *rewritten]))
        with embedded(Settings(data=tmp_path / "data")) as server:
            audit, _ = server.audit(server.graph([file], ImportOptions()).id, {})
            server.client.answer(next(server.client.tasks(audit.id)), Verdict.CORRECT)
            return audit.id, tmp_path / "data" / "graphs" / audit.graph_id

    audit, folder = answer_one(rows)
    shutil.rmtree(folder)
    assert answer_one() == (audit, folder)
    (folder / "arrays" / "object.npy").write_bytes(b"\x93NUMPY")
    assert answer_one(rows) == (audit, folder)
    shutil.rmtree(folder)
    assert answer_one(rows[::-1])[0] != audit


async def test_a_graph_that_could_not_be_erased_goes_at_the_next_sweep(copy, monkeypatch):
    """As on Windows, while its files are mapped."""
    data, folder, audits = copy
    async with serving(data) as api:
        with monkeypatch.context() as patch:
            patch.setattr(shutil, "rmtree", lambda *_, **__: None)
            for path in (*(f"audits/{audit}" for audit in audits), f"graphs/{folder.name}"):
                await api.call("DELETE", f"/v1/{path}")
    async with serving(data):
        assert not list(folder.parent.iterdir())


async def test_a_full_disk_is_named_and_leaves_nothing_behind(copy, tmp_path, monkeypatch):
    def no_room(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    def short_write(*_, **__):
        raise OSError("4096 requested and 0 written")

    data, folder, _ = copy
    shutil.rmtree(folder / "derived")
    async with serving(data) as api:
        await api.until("/readyz?ignore=sampling kernels", lambda health: set(health["checks"].values()) == {"ok"})
        with monkeypatch.context() as patch:
            patch.setattr(FormParser, "write", no_room)
            patch.setattr(np, "save", short_write)
            upload = await api.post("/v1/graphs", files=[("files", ("triples.tsv", "a\tb\tc\n"))])
            audit = await api.post("/v1/audits", json={"graph_id": folder.name})
        assert [(reply.status_code, "is full" in reply.text) for reply in (upload, audit)] == [(503, True)] * 2
        assert not [*(data / "uploads").iterdir(), *folder.glob("derived/.*")]
        await api.audit(folder.name)
    monkeypatch.setattr(zipfile.ZipFile, "write", no_room)
    with pytest.raises(UserError, match="No space left"):
        await back_up(Settings(data=data), tmp_path / "saved.zip")
    assert list(tmp_path.iterdir()) == [data]


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
async def test_a_killed_backup_or_restore_leaves_no_partial_copy(copy, tmp_path, number):
    def killed_in(method, *arguments):
        script = (
            "import os, zipfile; from kgaudit.cli.main import app;"
            f"zipfile.ZipFile.{method} = lambda *_: os.kill(os.getpid(), {number}); app()"
        )
        assert subprocess.run([sys.executable, "-c", script, *arguments]).returncode in (-number, 128 + number)

    data, folder, _ = copy
    saved, new = tmp_path / "backups" / "saved.zip", tmp_path / "new"
    saved.parent.mkdir()
    killed_in("write", "backup", saved.with_stem("earlier"), "--data", data)
    assert len(list(saved.parent.iterdir())) == (number == signal.SIGKILL)
    await back_up(Settings(data=data), saved)
    assert list(saved.parent.iterdir()) == [saved]
    if number == signal.SIGKILL:
        killed_in("extractall", "restore", saved, "--data", new)
        await restore(Settings(data=new), saved)
        assert [entry.name for entry in (new / "graphs").iterdir()] == [folder.name]


def test_a_draft_in_use_is_left_alone(tmp_path):
    with draft_folder(tmp_path) as first, draft_folder(tmp_path):
        assert first.is_dir()
