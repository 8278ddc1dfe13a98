"""Back up a server at work, and carry on from the copy: in either set-up, and from one to the other."""

import asyncio
import json
import zipfile

import pytest
from sqlalchemy import select

from kgaudit import migrations
from kgaudit.common.db.database import Database
from kgaudit.common.settings import Settings
from kgaudit.domain.errors import UserError
from kgaudit.sampler.tables import graphs
from kgaudit.server.backup import back_up, restore
from tests.harness import Oracle, folder_files, serving
from tests.scaled.parts import kgaudit, new_database

scaled = pytest.mark.scaled


@pytest.fixture(scope="module")
async def saved(tmp_path_factory):
    """A backup that the command made of a running embedded server, its audit, an annotator's token and the estimate."""
    folder = tmp_path_factory.mktemp("saved")
    async with serving(folder / "data") as api:
        audit = await api.audit((await api.upload(folder_files()))["id"], margin=0.15, measure="triples")
        token = await api.invite(audit, "ann", trusted=True)
        await api.work(audit, Oracle(), token=token, most=12)
        estimate = await api.estimate(audit)
        code, output = await kgaudit("backup", folder / "saved.zip", "--data", folder / "data")
    assert (code, "graphs: 1, audits: 1" in output) == (0, True), output
    return folder / "saved.zip", audit, token, estimate


def rewritten(source, target, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            if (content := change(name, old.read(name))) is not None:
                new.writestr(name, content)
    return target


async def test_an_audit_carries_on_from_a_backup(saved, database_url, tmp_path):
    file, audit, token, estimate = saved
    await restore(Settings(data=tmp_path / "data", database_url=database_url), file)
    async with serving(tmp_path / "data", database_url=database_url) as api:
        assert await api.estimate(audit) == estimate
        more = await api.work(audit, Oracle(), token=token)
        assert (await api.estimate(audit))["answers"] == 12 + len(more) > 12
    assert file.stat().st_mode & 0o077 == 0


@scaled
@pytest.mark.parametrize("onto", ["sqlite", "postgres"])
async def test_a_backup_of_postgresql_in_mid_audit_is_of_one_moment(saved, postgres, nats, tmp_path, onto):
    file, audit, token, _ = saved
    source = {"database_url": await new_database(postgres), "bus_url": nats.url}
    await restore(Settings(data=tmp_path / "old", **source), file)
    async with serving(tmp_path / "old", **source) as api:
        await api.call("PATCH", f"/v1/audits/{audit}", {"margin": 0.01})
        working = asyncio.create_task(api.work(audit, Oracle(), token=token))
        before = await api.until(f"/v1/estimates/{audit}", lambda estimate: estimate["answers"] > 20)
        await back_up(Settings(data=tmp_path / "old", **source), tmp_path / "live.zip")
        working.cancel()
    target = {"database_url": await new_database(postgres)} if onto == "postgres" else {}
    await restore(Settings(data=tmp_path / "new", **target), tmp_path / "live.zip")
    async with serving(tmp_path / "new", **target) as api:
        given = (await api.next(audit, token=token))["answered"]
        assert (await api.estimate(audit))["answers"] == given >= before["answers"]
        assert len(await api.work(audit, Oracle(), token=token, most=25)) == 25
        assert await api.call("GET", "/v1/dead-letters") == []


async def test_a_backup_of_an_earlier_schema_is_upgraded(database_url, tmp_path):
    old = Database(f"sqlite:///{tmp_path / 'kgaudit.db'}")
    async with old.transaction() as connection:
        await connection.run_sync(migrations.upgrade, "1")
        row = {"name": "n", "status": "failed", "created_at": 0, "seen_at": 0, "stage": "", "progress": 0}
        await connection.execute(graphs.insert(), [row | {"id": f"{number:016x}"} for number in range(2500)])
    await old.close()
    assert (await back_up(Settings(data=tmp_path), tmp_path / "old.zip")).schema_version == "1"
    await restore(Settings(data=tmp_path / "data", database_url=database_url), tmp_path / "old.zip")
    new = Database(database_url)
    before, after = await migrations.migrate(new)
    assert (before, len(await new.fetch(select(graphs)))) == (after, 2500)
    await new.close()


async def test_a_damaged_backup_restores_nothing_and_a_second_restore_is_refused(saved, database_url, tmp_path):
    file, settings = saved[0], Settings(data=tmp_path / "data", database_url=database_url)
    content = bytearray(file.read_bytes())
    with zipfile.ZipFile(file) as archive:
        largest = max((i for i in archive.infolist() if i.filename.startswith("graphs/")), key=lambda i: i.file_size)
    content[largest.header_offset + 200] ^= 1
    (tmp_path / "flipped.zip").write_bytes(content)
    (tmp_path / "cut.zip").write_bytes(content[:-100])
    for name in ("flipped.zip", "cut.zip"):
        with pytest.raises(UserError, match="damaged"):
            await restore(settings, tmp_path / name)
    assert not list((tmp_path / "data" / "graphs").iterdir())
    await restore(settings, file)
    with pytest.raises(UserError, match="already holds graphs"):
        await restore(settings, file)


async def test_the_command_refuses_a_backup_from_a_newer_release(saved, tmp_path):
    def newer(name, content):
        return json.dumps(json.loads(content) | {"schema_version": "999"}) if name == "manifest.json" else content

    file = rewritten(saved[0], tmp_path / "newer.zip", newer)
    code, output = await kgaudit("restore", file, "--data", tmp_path / "data")
    assert (code, "newer kgaudit" in output, (tmp_path / "data").exists()) == (2, True, False), output


async def test_no_file_is_written_from_the_wrong_folder(saved, tmp_path):
    with pytest.raises(UserError, match="no database"):
        await back_up(Settings(data=tmp_path), tmp_path / "backup.zip")
    database_url = f"sqlite:///{saved[0].parent / 'data' / 'kgaudit.db'}"
    with pytest.raises(UserError, match="is missing"):
        await back_up(Settings(data=tmp_path, database_url=database_url), tmp_path / "backup.zip")
    assert not list(tmp_path.iterdir())
