"""Turns and mail on both databases: each message takes effect once, and the cache never outlives the truth."""

import asyncio
import random
import threading
from dataclasses import replace

import pytest
from sqlalchemy import select, text

from kgaudit import migrations
from kgaudit.common import journal
from kgaudit.common.db.database import Database, metadata
from kgaudit.common.db.engines import Outage
from kgaudit.common.db.pool import Link
from kgaudit.common.journal import Journal
from kgaudit.common.messaging import dead_letters, inbox, outbox
from kgaudit.common.messaging.bus import LocalBus
from kgaudit.common.messaging.inbox import Inbox
from kgaudit.common.messaging.tables import DEAD_LETTERS, OUTBOXES
from kgaudit.common.runtime import Runtime
from kgaudit.common.settings import Settings
from kgaudit.domain.effort import Effort
from kgaudit.domain.errors import NotFound, Unavailable
from kgaudit.domain.messages import MESSAGES, AnswersWithdrawn, AuditChanged, AuditCreated, AuditDeleted, Controls
from kgaudit.domain.plans import AuditSpec, Population, make_plan
from kgaudit.domain.review import ReviewPolicy
from kgaudit.server import app  # noqa: F401  # defines every service's tables
from tests.scaled.parts import eventually, new_database, unacknowledged

AUDIT = "0123456789abcdef"
CONTROLS = Controls(make_plan(AuditSpec(seed=1), Population(10, 0, 0, 0, False)), "created", "", 300)
CREATED = AuditCreated(
    audit_id=AUDIT, created_at=0, graph_id="g", graph_name="g", fingerprint="", review=ReviewPolicy(), controls=CONTROLS
)


def renamed(name):
    return AuditChanged(controls=replace(CONTROLS, name=str(name)))


class Replica:
    """One service, whose state is the list of the names in its events. It chokes on those in `poison`."""

    def __init__(self, database, service="sampler", bus=None):
        self.database, self.service, self.poison = database, service, set()
        self.runtime = Runtime(Settings(), database, bus or LocalBus())
        self.events = metadata.tables[f"{service}_events"]
        self.journal = Journal(self.runtime, self.events, MESSAGES, lambda created: Names(created, self.poison))
        self.inbox = Inbox(self.runtime, service, self.journal)

    async def post(self, *messages):
        async with self.journal.turn(AUDIT) as turn:
            for message in messages:
                turn.send(message)

    async def begin(self):
        async with self.journal.turn(AUDIT) as turn:
            await turn.begin(CREATED)
        return self

    async def rename(self, name):
        async with self.journal.turn(AUDIT) as turn:
            turn.announce(renamed(name))

    async def names(self):
        async with self.journal.turn(AUDIT) as turn:
            return list(turn.state)

    async def sent(self):
        table = OUTBOXES[self.service]
        return await self.database.fetch(select(table).where(table.c.recipient == "collector").order_by("sequence"))

    async def dead(self):
        return await self.database.fetch(select(DEAD_LETTERS[self.service]).order_by("id"))

    async def has(self, count):
        """Wait for that many events, without asking for mail."""

        async def arrived():
            async with self.journal.turn(AUDIT) as turn:
                return turn.version >= count

        await eventually(arrived)
        return await self.names()


class Names(list):
    def __init__(self, created, poison):
        self.poison = poison
        self.apply(created)

    def apply(self, event):
        self.append(event.annotator if isinstance(event, AnswersWithdrawn) else event.controls.name)
        if self[-1] in self.poison:
            raise ValueError("choked")


class FaultyBus(LocalBus):
    """Keeps what is published until told to deliver it. While `down`, it refuses everything."""

    def __init__(self):
        super().__init__()
        self.down, self.holding, self.held = False, False, []

    async def publish(self, queue, payload):
        self._check()
        if self.holding:
            self.held.append((queue, payload))
        else:
            await super().publish(queue, payload)

    async def broadcast(self, topic, payload):
        self._check()
        await super().broadcast(topic, payload)

    async def request(self, subject, payload):
        self._check()
        return await super().request(subject, payload)

    def _check(self):
        if self.down:
            raise Unavailable


def withdrawn(name):
    return AnswersWithdrawn(annotator=name, tasks=(), effort=Effort())


@pytest.fixture
async def start():
    """Starts a replica on the test's one bus."""
    bus, started = FaultyBus(), []

    async def start(database, service):
        started.append(Replica(database, service, bus))
        await started[-1].inbox.start()
        return started[-1]

    yield start
    for replica in started:
        await replica.runtime.background.close()


@pytest.fixture
async def services(database, start):
    return [await start(database, service) for service in ("sampler", "helper", "collector")]


@pytest.fixture(autouse=True)
def no_pause_between_attempts(monkeypatch):
    monkeypatch.setattr(inbox, "RETRY_SECONDS", 0)
    monkeypatch.setattr(outbox, "SWEEP_SECONDS", 0.05)


@pytest.fixture
def replica(database):
    return Replica(database)


@pytest.fixture
async def pair(postgres, connect):
    url = await new_database(postgres)
    return await Replica(await connect(url)).begin(), Replica(await connect(url))


async def test_a_turn_that_raises_leaves_no_event_no_message_and_no_trace_in_the_cache(replica):
    await replica.begin()
    replica.poison.add("bad")
    with pytest.raises(ValueError, match="choked"):
        await replica.rename("bad")
    assert (await replica.names(), await replica.sent()) == (["created"], [])


async def test_turns_cancelled_at_any_moment_are_stored_whole_or_not_at_all(replica):
    await replica.begin()
    dice, acknowledged = random.Random(0), set()
    for number in range(120):
        turn = asyncio.create_task(replica.rename(number))
        await asyncio.wait([turn], timeout=0.05 * dice.random() ** 6)
        if not turn.cancel():
            acknowledged.add(str(number))
        await asyncio.wait([turn])
        assert turn.cancelled() or turn.exception() is None
    await replica.rename("last")
    names = await replica.names()
    assert names == await Replica(replica.database).names()
    assert acknowledged <= set(names)
    assert len(acknowledged) < 120
    assert [MESSAGES.validate_json(letter.body).controls.name for letter in await replica.sent()] == names[1:]


async def test_a_thread_that_outlives_its_cancelled_turn_cannot_touch_the_cache(replica):
    await replica.begin()
    started, go, done = threading.Event(), threading.Event(), threading.Event()

    async def slow_turn():
        async with replica.journal.turn(AUDIT) as turn:
            await asyncio.to_thread(lambda: (started.set(), go.wait(), turn.record(renamed("late")), done.set()))

    turn = asyncio.create_task(slow_turn())
    await eventually(started.is_set)
    turn.cancel()
    await asyncio.wait([turn])
    go.set()
    await eventually(done.is_set)
    assert await replica.names() == ["created"]


@pytest.mark.parametrize("landed", [True, False])
async def test_mail_takes_effect_once_when_the_reply_to_a_commit_is_lost(database, monkeypatch, landed):
    sampler = Replica(database)
    collector = await Replica(database, "collector", sampler.runtime.bus).begin()
    await sampler.journal.outbox.start()
    await sampler.runtime.background.close()
    await sampler.post(renamed("once"))
    command = Link.command

    async def cut_off(link, sql):
        if sql != "COMMIT" or landed:
            await command(link, sql)
        if sql == "COMMIT":
            raise Outage(ConnectionResetError())

    with monkeypatch.context() as patch:
        patch.setattr(Link, "command", cut_off)
        with pytest.raises(Unavailable):
            await collector.inbox.read(AUDIT)
    assert await collector.names() == ["created", "once"][: 1 + landed]
    await collector.inbox.read(AUDIT)
    assert await collector.names() == ["created", "once"]
    await collector.runtime.background.close()


async def test_nothing_arrives_but_by_the_bus_and_everything_does_once_it_is_back(services, database):
    sampler, _, collector = services
    sampler.runtime.bus.down = True
    await sampler.post(CREATED, *map(renamed, range(outbox.BATCH + 10)))
    with pytest.raises(Unavailable):
        async with collector.inbox.turn(AUDIT):
            pass
    with pytest.raises(NotFound):
        await collector.names()
    sampler.runtime.bus.down = False
    assert await collector.has(outbox.BATCH + 11) == ["created", *map(str, range(outbox.BATCH + 10))]
    await all_acknowledged(database)


async def all_acknowledged(database):
    async def empty():
        return not await unacknowledged(database)

    await eventually(empty)


@pytest.mark.parametrize("seed", range(3))
async def test_effects_follow_their_causes_however_the_bus_shuffles_repeats_and_loses(services, seed):
    sampler, helper, collector = services
    bus, dice = sampler.runtime.bus, random.Random(seed)
    bus.holding = True
    await sampler.post(CREATED)
    for number in range(10):
        await sampler.post(renamed(f"cause {number}"))
        await helper.inbox.read(AUDIT)
        await helper.post(withdrawn(f"effect {number}"))
    bus.holding = False
    for queue, payload in dice.choices(bus.held, k=3 * len(bus.held)):
        await bus.publish(queue, payload)
        await collector.inbox.deliver(AUDIT)
    await collector.inbox.read(AUDIT)
    names = await collector.names()
    for kind in ("cause", "effect"):
        assert [name for name in names if kind in name] == [f"{kind} {number}" for number in range(10)]
    assert all(names.index(f"cause {number}") < names.index(f"effect {number}") for number in range(10))


async def test_a_repeat_cannot_bring_a_deleted_audit_back(services):
    sampler, _, collector = services
    (bus := sampler.runtime.bus).holding = True
    await sampler.post(CREATED)
    await sampler.post(AuditDeleted())
    await collector.inbox.read(AUDIT)
    bus.holding = False
    await bus.publish(*next(each for each in bus.held if each[0] == "collector"))
    await collector.inbox.deliver(AUDIT)
    with pytest.raises(NotFound):
        await collector.names()


async def test_an_unreadable_message_is_set_aside_and_the_rest_go_ahead(services, database):
    sampler, _, collector = services
    sampler.runtime.bus.down = True
    await sampler.post(CREATED, renamed("spoilt"), renamed("after"))
    table = OUTBOXES["sampler"]
    await database.write(table.update().where(table.c.body.contains("spoilt")).values(body="{"))
    sampler.runtime.bus.down = False
    await collector.inbox.read(AUDIT)
    (letter,) = await collector.dead()
    assert "Invalid JSON" in letter.error
    assert await collector.names() == ["created", "after"]


async def test_attempts_are_spaced_out_however_often_the_mail_is_read(services, monkeypatch, caplog):
    monkeypatch.setattr(inbox, "RETRY_SECONDS", 3600)
    sampler, _, collector = services
    collector.poison.add("bad")
    sampler.runtime.bus.holding = True
    await sampler.post(CREATED, renamed("bad"))
    for _ in range(10):
        await collector.inbox.read(AUDIT)
    assert (caplog.text.count("could not handle"), await collector.dead()) == (1, [])


async def test_mail_behind_a_beginning_that_was_set_aside_is_kept_and_retried_in_order(services):
    sampler, _, collector = services
    collector.poison.add("created")
    await sampler.post(CREATED, renamed(1), renamed(2))
    await collector.inbox.read(AUDIT)
    await dead_letters.retry(sampler.runtime.bus, AUDIT)
    assert len(await dead_letters.gather(sampler.runtime.bus)) == 3
    collector.poison.clear()
    await dead_letters.retry(sampler.runtime.bus, AUDIT)
    assert (await collector.names(), await collector.dead()) == (["created", "1", "2"], [])


async def test_a_dead_letter_cannot_come_back_to_undo_later_news(services):
    sampler, _, collector = services
    collector.poison.add("old")
    await sampler.post(CREATED, renamed("old"))
    await collector.inbox.read(AUDIT)
    assert await collector.dead()
    await sampler.post(renamed("new"))
    await collector.inbox.read(AUDIT)
    assert (await collector.names(), await collector.dead()) == (["created", "new"], [])


async def test_deleting_an_audit_deletes_its_dead_letters_and_late_mail(services, database):
    sampler, _, collector = services
    collector.poison.add("bad")
    await sampler.post(CREATED, renamed("bad"))
    await collector.inbox.read(AUDIT)
    await sampler.post(AuditDeleted(), renamed("late"))
    await all_acknowledged(database)
    assert await collector.dead() == []
    with pytest.raises(NotFound):
        await collector.names()


async def test_mail_in_the_shared_outbox_of_schema_2_arrives_in_its_order(database_url, connect, start):
    old = Database(database_url)
    mail = [CREATED, withdrawn("first"), renamed("second"), withdrawn("third"), withdrawn("dead")]
    async with old.transaction() as connection:
        await connection.run_sync(migrations.upgrade, "2")
        for message in mail:
            row = {"topic": message.topic, "body": message.model_dump_json(), "attempts": 5 * (message is mail[-1])}
            columns = "recipient, audit_id, created_at, topic, body, attempts"
            insert = f"INSERT INTO outbox ({columns}) VALUES ('collector', '{AUDIT}', 0, :topic, :body, :attempts)"
            await connection.execute(text(insert), row)
    await old.close()
    database = await connect(database_url)
    sampler, helper, collector = [await start(database, name) for name in ("sampler", "helper", "collector")]
    await helper.post(withdrawn("new"))
    assert await collector.has(5) == ["created", "first", "second", "third", "new"]
    await dead_letters.retry(sampler.runtime.bus, AUDIT)
    assert (await collector.names())[-1] == "dead"


async def test_an_idle_audit_leaves_memory_and_comes_back_the_same(replica, monkeypatch):
    await (await replica.begin()).rename("kept")
    async with replica.journal.turn(AUDIT) as turn:
        before = turn.state
    monkeypatch.setattr(journal, "KEPT_SECONDS", -1)
    await replica.journal.trim()
    async with replica.journal.turn(AUDIT) as turn:
        assert (turn.state is before, turn.state) == (False, before)


@pytest.mark.scaled
async def test_replicas_take_turns_and_each_sees_all_that_the_other_did(pair):
    async def count(replica):
        async with replica.journal.turn(AUDIT) as turn:
            seen = len(turn.state)
            await asyncio.sleep(0)
            turn.record(renamed(seen))

    await asyncio.gather(*(count(replica) for replica in pair * 50))
    assert await pair[0].names() == await pair[1].names() == ["created", *map(str, range(1, 101))]


@pytest.mark.scaled
async def test_replicas_that_race_for_mail_read_each_message_once_and_one_goes_on_alone(postgres, connect, start):
    url = await new_database(postgres)
    sampler, *pair = [await start(await connect(url), name) for name in ("sampler", "collector", "collector")]
    await sampler.post(CREATED)
    for number in range(30):
        await sampler.post(renamed(number))
        await asyncio.gather(*(replica.inbox.read(AUDIT) for replica in pair))
    await sampler.post(renamed(30))
    await pair[0].inbox.read(AUDIT)
    await pair[0].runtime.background.close()
    pair[0].runtime.background.spawn = lambda work: work.close()
    await sampler.post(renamed(31))
    assert await pair[1].has(33) == ["created", *map(str, range(32))]


@pytest.mark.scaled
@pytest.mark.parametrize("since", [0, 2, 5])
async def test_a_cache_from_before_a_restore_is_not_believed(pair, since):
    stale, other = pair
    for name in ("kept", "undone 1", "undone 2"):
        await stale.rename(name)
    await other.database.write(other.events.delete().where(other.events.c.number >= 2))
    for number in range(since):
        await other.rename(number)
    await stale.rename("later")
    assert await stale.names() == ["created", "kept", *map(str, range(since)), "later"]


async def test_after_a_restart_that_finds_only_repeats_new_mail_needs_no_reminder(database, start, monkeypatch):
    monkeypatch.setattr(outbox.Outbox, "_sweep", lambda self: asyncio.sleep(0))
    sampler = await start(database, "sampler")
    bus, before = sampler.runtime.bus, await start(database, "collector")
    await sampler.begin()
    await sampler.post(CREATED)
    await before.has(1)
    await before.runtime.background.close()
    bus._consumers["collector"].clear()
    sampler.journal.outbox._acknowledged.clear()

    after = await start(database, "collector")
    await after.inbox.read(AUDIT)
    await sampler.rename("later")
    assert await after.has(2) == ["created", "later"]
