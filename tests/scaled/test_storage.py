"""Transactions and migrations on both databases, and PostgreSQL's ways of failing."""

import asyncio
import shutil
from contextlib import AsyncExitStack

import asyncpg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import bindparam, exc, func, inspect, select, text

from deploy.processes import HOST, free_port
from kgaudit import migrations
from kgaudit.common.db import database as databases
from kgaudit.common.db import engines, libpq
from kgaudit.common.db.database import Database, Prepared, metadata
from kgaudit.common.settings import Settings
from kgaudit.common.tokens import Caller, first_admin_token, mint, tokens
from kgaudit.domain.errors import Unavailable, UserError
from kgaudit.migrations import migrate
from kgaudit.sampler.tables import events
from tests.harness import serving
from tests.scaled.parts import frozen, kgaudit, new_database

INSERT = Prepared.insert(events, "audit_id", "number", "body")
COUNT = select(func.count()).select_from(events)


def event(number, body="x"):
    return {"audit_id": "a", "number": number, "body": body}


async def count(database):
    return (await database.fetch(COUNT))[0][0]


@pytest.fixture
async def empty(database_url):
    yield (database := Database(database_url))
    await database.close()


@pytest.fixture
async def postgres_url(postgres):
    return await new_database(postgres)


async def table_names(database):
    async with database.snapshot() as connection:
        return await connection.run_sync(lambda connection: inspect(connection).get_table_names())


async def test_the_migrations_make_the_tables_that_the_code_defines(database):
    def differences(connection):
        found = inspect(connection)
        for name, table in metadata.tables.items():
            assert found.get_pk_constraint(name)["constrained_columns"] == table.primary_key.columns.keys()
        context = MigrationContext.configure(connection, opts={"compare_server_default": True})
        return compare_metadata(context, metadata)

    async with database.snapshot() as connection:
        assert await connection.run_sync(differences) == []


async def test_an_upgrade_keeps_the_rows_of_the_first_schema(empty):
    async with empty.transaction() as connection:
        await connection.run_sync(migrations.upgrade, "1")
    await empty.write(events.insert(), event(0))
    before, after = await migrate(empty)
    assert (before, await count(empty)) == ("1", 1)
    assert after != before
    assert await migrate(empty) == (after, after)


async def test_a_migration_that_fails_half_way_changes_nothing(empty):
    await empty.write(text("CREATE TABLE collector_webhooks (someone_elses INTEGER)"))
    with pytest.raises(UserError, match="already exists"):
        await migrate(empty)
    assert await table_names(empty) == ["collector_webhooks"]


async def test_a_database_from_a_newer_release_is_refused_and_left_alone(database):
    await database.write(events.insert(), event(0))
    await database.write(text("UPDATE alembic_version SET version_num = '999'"))
    with pytest.raises(UserError, match="newer kgaudit"):
        await migrate(database)
    assert await count(database) == 1
    assert (await database.fetch(text("SELECT version_num FROM alembic_version")))[0][0] == "999"


async def test_the_command_refuses_a_file_that_is_no_database(tmp_path):
    (tmp_path / "kgaudit.db").write_text("something else " * 100)
    code, output = await kgaudit("migrate", "--data", tmp_path)
    assert (code, "not a database" in output, "Traceback" in output) == (2, True, False)
    assert (tmp_path / "kgaudit.db").read_text() == "something else " * 100


async def test_a_prepared_statement_gives_what_the_plain_one_does(database):
    bodies = ["plain", "é 漢 🙂", "'; DROP TABLE tokens; --", "$1 ? %s :body", "x" * 2_000_000]
    async with database.session("a") as session:
        session.write(INSERT, [event(number, body) for number, body in enumerate(bodies)])
    query = select(events).where(events.c.number >= bindparam("first"), events.c.number < 99).order_by(events.c.number)
    rows = await database.fetch(Prepared(query), {"first": 1})
    assert [row.body for row in rows] == bodies[1:]
    assert [row._asdict() for row in rows] == [row._asdict() for row in await database.fetch(query, {"first": 1})]


async def test_a_session_is_all_or_nothing_and_a_wrong_statement_is_no_outage(database):
    with pytest.raises(exc.IntegrityError):  # noqa: PT012
        async with database.session("a") as session:
            session.write(INSERT, event(0))
            session.write(events.insert(), event(0))
    assert await count(database) == 0


def test_a_server_that_hangs_up_between_statements_is_an_outage_also_through_sqlalchemy():
    hung_up = asyncpg.InternalClientError("cannot switch to state 12")
    for error in (hung_up, exc.InternalError("SELECT 1", None, hung_up)):
        with pytest.raises(Unavailable), engines.outages():
            raise error


async def test_a_fault_in_the_body_of_a_session_is_not_taken_for_an_outage(database):
    with pytest.raises(FileNotFoundError):
        async with database.session("a"):
            raise FileNotFoundError


async def test_transactions_with_one_lock_take_turns(database):
    async def append():
        async with database.transaction("a") as connection:
            await connection.execute(events.insert(), event(await connection.scalar(COUNT)))

    await asyncio.gather(*(append() for _ in range(30)))
    assert await count(database) == 30


async def test_a_snapshot_does_not_see_later_writes_or_hold_them_up(database):
    async with database.snapshot() as connection:
        assert await connection.scalar(COUNT) == 0
        await database.write(events.insert(), event(0))
        assert await connection.scalar(COUNT) == 0


async def test_sessions_whose_bodies_use_the_database_do_not_starve_each_other(database):
    async def work(number):
        async with database.session(f"audit {number}"):
            await asyncio.sleep(0.01)
            await database.write(events.insert(), event(number))

    await asyncio.gather(*map(work, range(40)))
    assert await count(database) == 40


async def test_sqlite_waits_for_the_disk_at_every_commit_that_cannot_be_redone(connect, tmp_path):
    database = await connect(f"sqlite:///{tmp_path / 'test.db'}")
    note = text("INSERT INTO sampler_events SELECT 'a', :number, synchronous FROM pragma_synchronous")
    for number, redoable in enumerate([False, True, False, True]):
        async with database.session("a", redoable) as session:
            session.write(note, {"number": number})
    await database.write(note, {"number": 4})
    full, normal = "2", "1"
    assert [row.body for row in await database.fetch(select(events))] == [full, normal, full, normal, full]


@pytest.mark.parametrize("name", ["My%20Graph", "what?", "a#b c"])
async def test_the_database_lies_in_the_data_folder_whatever_its_name(connect, tmp_path, name):
    (folder := tmp_path / name).mkdir()
    await connect(Settings(data=folder).database)
    assert (list(tmp_path.iterdir()), (folder / "kgaudit.db").exists()) == ([folder], True)


async def test_a_full_disk_is_named_in_replies_and_by_the_readiness_probe(database_url, tmp_path, monkeypatch):
    """SQLite is given no more pages. PostgreSQL raises its own error for a full disk from a trigger."""
    full, freed = ["PRAGMA max_page_count = 1"], "PRAGMA max_page_count = 1000000"
    if database_url.startswith("postgresql"):
        freed = "DROP FUNCTION no_space CASCADE"
        full = [
            "CREATE FUNCTION no_space() RETURNS trigger AS 'BEGIN RAISE disk_full; END' LANGUAGE plpgsql",
            "CREATE TRIGGER no_space BEFORE INSERT ON tokens EXECUTE FUNCTION no_space()",
        ]
    async with serving(tmp_path, database_url=database_url) as api:
        database, viewer = api.app.state.runtime.database, {"role": "viewer", "name": "n" * 200}
        for statement in full:
            await database.write(text(statement))
        while (reply := await api.post("/v1/tokens", json=viewer)).is_success:
            pass
        assert (reply.status_code, "disk is full" in reply.json()["detail"]) == (503, True)
        assert "disk is full" in (await api.get("/readyz")).json()["checks"]["database"]
        await database.write(text(freed))
        await api.call("POST", "/v1/tokens", viewer)
        monkeypatch.setattr(databases, "FULL_SECONDS", 0)
        await database.check()


async def test_sqlite_is_not_ready_on_a_full_disk_before_any_write_has_failed(connect, tmp_path, monkeypatch):
    database, usage = await connect(tmp_path / "test.db"), shutil.disk_usage(tmp_path)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=4096))
    with pytest.raises(Unavailable, match="disk is full"):
        await database.check()


@pytest.mark.scaled
async def test_a_url_may_have_several_hosts_and_libpqs_options(postgres, postgres_url, connect):
    options = "connect_timeout=60&channel_binding=prefer&keepalives=1&keepalives_idle=45&gssencmode=disable"
    more = "target_session_attrs=read-write&application_name=a%20b&options=-c%20work_mem%3D7MB"
    database = await connect(f"{postgres_url.replace('@', f'@{HOST}:{free_port()},')}&{options}&{more}")
    for setting, value in {"tcp_keepalives_idle": "45", "application_name": "a b", "work_mem": "7MB"}.items():
        assert await database.fetch(text(f"SHOW {setting}")) == [(value,)]


def test_required_channel_binding_is_met_by_verifying_the_certificate():
    public = libpq.read("postgres://u:p@db.example/d?sslmode=require&channel_binding=require")
    assert (public.ssl.check_hostname, "channel_binding" in public.url) == (True, False)
    private = libpq.read("postgres://u:p@db.example/d?sslrootcert=ca.pem&channel_binding=require")
    assert private.url.endswith("?sslrootcert=ca.pem&sslmode=verify-full")


@pytest.mark.scaled
async def test_replicas_that_start_together_migrate_once_and_make_one_token(postgres_url, connect):
    results = await asyncio.gather(*(kgaudit("migrate", KGAUDIT_DATABASE_URL=postgres_url) for _ in range(3)))
    assert [code for code, _ in results] == [0, 0, 0]
    assert sum("now at schema" in output for _, output in results) == 1
    replicas = [await connect(postgres_url) for _ in range(4)]
    assert sum(map(bool, await asyncio.gather(*map(first_admin_token, replicas)))) == 1


@pytest.mark.scaled
async def test_a_wrong_password_is_named_at_once_but_not_shown(postgres):
    database = Database(postgres.url().replace(postgres.secret(), "hunter2") + "?sslmode=disable")
    with pytest.raises(UserError, match="password authentication failed") as refusal:
        await migrate(database)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.scaled
async def test_text_that_postgresql_cannot_hold_is_the_users_mistake(postgres_url, connect):
    with pytest.raises(UserError, match="NUL"):
        await (await connect(postgres_url)).write(tokens.insert(), mint(Caller("viewer", name="a\0b"))[1])


@pytest.mark.scaled
async def test_audits_locked_by_a_stuck_replica_do_not_block_the_others(postgres_url, connect):
    stuck, live = [await connect(postgres_url) for _ in range(2)], await connect(postgres_url, patience=120)

    async def write(number):
        async with live.session(f"audit {number}") as session:
            session.write(INSERT, event(number))

    async with AsyncExitStack() as held:
        for number in range(16):
            await held.enter_async_context(stuck[number % 2].session(f"audit {number}"))
        waiting = asyncio.gather(*map(write, range(16)))
        await asyncio.sleep(0.1)
        await write(99)
        assert await count(live) == 1
        with pytest.raises(Unavailable):
            async with (await connect(postgres_url, patience=0.5)).session("audit 0"):
                pass
    await waiting
    assert await count(live) == 17


@pytest.mark.scaled
async def test_a_hung_server_is_an_outage_that_ends_with_it(postgres, postgres_url, connect):
    database = await connect(postgres_url, patience=2)

    async def write(number):
        async with database.session("a") as session:
            session.write(INSERT, event(number))

    await asyncio.gather(write(0), count(database), database.check())
    with frozen(postgres):
        results = await asyncio.gather(write(1), write(2), count(database), database.check(), return_exceptions=True)
    assert [isinstance(result, Unavailable) for result in results] == [True] * 4
    await write(3)
    assert await count(database) == 2


@pytest.mark.scaled
async def test_a_crash_undoes_the_open_session_and_no_later_request_fails(postgres, postgres_url, connect):
    database = await connect(postgres_url)
    await asyncio.gather(*(database.write(events.insert(), event(number)) for number in range(4)))
    with pytest.raises(Unavailable):  # noqa: PT012
        async with database.session("a") as session:
            session.write(INSERT, event(4))
            await postgres.kill()
    await postgres.start()
    assert await asyncio.gather(*(count(database) for _ in range(4))) == [4] * 4
