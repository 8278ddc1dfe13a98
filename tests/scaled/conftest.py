"""Real servers on free ports. A test that takes `database_url` or `bus_url` runs once for each kind."""

import pytest

from deploy.processes import Nats, Postgres
from deploy.stack import scratch_folder
from kgaudit.common.db.database import Database
from kgaudit.migrations import migrate
from tests.scaled.parts import new_database


@pytest.fixture(scope="session")
def scratch():
    with scratch_folder() as folder:
        yield folder


@pytest.fixture(scope="session")
async def servers(scratch):
    """Each is started by the first test that needs it."""
    made = {"postgres": Postgres(scratch / "postgres"), "nats": Nats(scratch / "nats")}
    yield made
    for server in made.values():
        await server.stop()


@pytest.fixture
async def postgres(servers):
    return await running(servers["postgres"])


@pytest.fixture
async def nats(servers):
    return await running(servers["nats"])


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.scaled)])
async def database_url(request, servers, tmp_path):
    """Of an empty database."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'test.db'}"
    return await new_database(await running(servers["postgres"]))


@pytest.fixture(params=["local", pytest.param("nats", marks=pytest.mark.scaled)])
async def bus_url(request, servers):
    return (await running(servers["nats"])).url if request.param == "nats" else None


@pytest.fixture
async def connect():
    """Opens migrated databases, and closes them afterwards."""
    opened = []

    async def connect(url, **options):
        opened.append(Database(url, patience=None))
        await migrate(opened[-1])
        opened.append(Database(url, **options))
        return opened[-1]

    yield connect
    for database in opened:
        await database.close()


@pytest.fixture
async def database(connect, database_url):
    return await connect(database_url)


async def running(server):
    if not server.family():
        await server.start()
    return server
