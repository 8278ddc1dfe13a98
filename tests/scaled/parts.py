"""What several of these tests share."""

import asyncio
import inspect
import os
import signal
import sys
from contextlib import contextmanager

import asyncpg
from prometheus_client.parser import text_string_to_metric_families
from websockets.asyncio.client import connect

from kgaudit.common.ids import new_id
from kgaudit.common.messaging.tables import OUTBOXES


async def new_database(postgres):
    """The URL of an empty schema, which is far quicker to make and remove than a database."""
    name = f"test_{new_id()}"
    connection = await asyncpg.connect(postgres.url())
    await connection.execute(f"CREATE SCHEMA {name}")
    await connection.close()
    return f"{postgres.url()}?search_path={name}"


async def unacknowledged(database):
    return [row for table in OUTBOXES.values() for row in await database.fetch(table.select())]


async def eventually(holds, seconds=90):
    """Wait for a function, plain or async, to return something true. The limit only ends a test that has failed."""
    async with asyncio.timeout(seconds):
        while True:
            result = holds()
            if result := (await result if inspect.isawaitable(result) else result):
                return result
            await asyncio.sleep(0.02)


@contextmanager
def frozen(process):
    """Its connections stay open, and nothing comes back on them."""
    process.send(signal.SIGSTOP)
    try:
        yield
    finally:
        process.send(signal.SIGCONT)


def watch(api, audit_id, **options):
    address = f"ws://{api.base_url.netloc.decode()}/v1/estimates/{audit_id}/stream"
    headers = {"Authorization": api.headers["Authorization"]}
    return connect(address, additional_headers=headers, proxy=None, open_timeout=60, **options)


async def kgaudit(*arguments, **environment):
    """The exit code and all the output of one command."""
    pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.STDOUT}
    command = [sys.executable, "-m", "kgaudit", *map(str, arguments)]
    process = await asyncio.create_subprocess_exec(*command, env=os.environ | environment, **pipes)
    output, _ = await process.communicate()
    return process.returncode, output.decode()


async def metric(api, name, **labels):
    """The sum of the samples that have these labels."""
    families = text_string_to_metric_families((await api.get("/metrics")).text)
    samples = [sample for family in families for sample in family.samples if sample.name == name]
    return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())
