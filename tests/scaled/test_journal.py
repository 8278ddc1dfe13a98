"""Turns and mail on both databases: each message takes effect once, and the cache never outlives the truth."""

import asyncio
import random
import threading
from dataclasses import replace

import pytest
from sqlalchemy import select

from kgaudit.collector.service import events
from kgaudit.common import journal
from kgaudit.common.db.engines import Outage
from kgaudit.common.db.pool import Link
from kgaudit.common.journal import Journal
from kgaudit.common.messaging import inbox, outbox
from kgaudit.common.messaging.bus import LocalBus
from kgaudit.common.messaging.inbox import Inbox
from kgaudit.common.runtime import Runtime
from kgaudit.common.settings import Settings
from kgaudit.domain.errors import NotFound, Unavailable
from kgaudit.domain.messages import MESSAGES, AuditChanged, AuditCreated, AuditDeleted, Controls
from kgaudit.domain.plans import AuditSpec, Population, make_plan
from kgaudit.domain.review import ReviewPolicy
from tests.scaled.parts import eventually, new_database

AUDIT = "0123456789abcdef"
CONTROLS = Controls(make_plan(AuditSpec(seed=1), Population(10, 0, 0, 0, False)), "created", "", 300)
CREATED = AuditCreated(
    audit_id=AUDIT, created_at=0, graph_id="g", graph_name="g", fingerprint="", review=ReviewPolicy(), controls=CONTROLS
)


def renamed(name):
    return AuditChanged(controls=replace(CONTROLS, name=str(name)))


class Replica:
    """A collector whose state is the list of the audit's names. It chokes on those in `poison`."""

    def __init__(self, database):
        self.database, self.poison = database, set()
        self.runtime = Runtime(Settings(), database, LocalBus())
        self.journal = Journal(self.runtime, events, MESSAGES, lambda created: Names(created, self.poison))
        self.inbox = Inbox(self.runtime, "collector", self.journal)

    async def post(self, *messages):
        async with self.database.session("sender") as session:
            outbox.post(session, AUDIT, messages)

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

    async def letters(self):
        ours = outbox.outbox.c.recipient == "collector"
        return await self.database.fetch(select(outbox.outbox).where(ours).order_by("id"))

    async def read_all(self):
        while await outbox.oldest(self.database, "collector", AUDIT):
            await self.inbox.read(AUDIT)


class Names(list):
    def __init__(self, created, poison):
        self.poison = poison
        self.apply(created)

    def apply(self, event):
        self.append(event.controls.name)
        if event.controls.name in self.poison:
            raise ValueError("choked")


@pytest.fixture(autouse=True)
def no_pause_between_attempts(monkeypatch):
    monkeypatch.setattr(inbox, "RETRY_SECONDS", 0)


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
    assert (await replica.names(), await replica.letters()) == (["created"], [])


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
    assert [MESSAGES.validate_json(letter.body).controls.name for letter in await replica.letters()] == names[1:]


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
async def test_mail_takes_effect_once_when_the_reply_to_a_commit_is_lost(replica, monkeypatch, landed):
    await replica.begin()
    await replica.post(renamed("once"))
    command = Link.command

    async def cut_off(link, sql):
        if sql != "COMMIT" or landed:
            await command(link, sql)
        if sql == "COMMIT":
            raise Outage(ConnectionResetError())

    with monkeypatch.context() as patch:
        patch.setattr(Link, "command", cut_off)
        with pytest.raises(Unavailable):
            await replica.inbox.read(AUDIT)
    assert await replica.names() == ["created", "once"][: 1 + landed]
    await replica.inbox.read(AUDIT)
    assert (await replica.names(), await replica.letters()) == (["created", "once"], [])


async def test_mail_is_found_when_the_bus_never_mentions_it(replica):
    await replica.post(CREATED, *map(renamed, range(outbox.BATCH + 10)))
    await replica.inbox.start()

    async def all_read():
        return not await replica.letters()

    await eventually(all_read)
    await replica.runtime.background.close()
    await replica.runtime.bus.close()
    assert await replica.names() == ["created", *map(str, range(outbox.BATCH + 10))]


async def test_an_unreadable_message_is_set_aside_and_the_rest_go_ahead(replica):
    await replica.post(CREATED, renamed("spoilt"), renamed("after"))
    await replica.database.write(outbox.outbox.update().where(outbox.outbox.c.body.contains("spoilt")).values(body="{"))
    await replica.read_all()
    (letter,) = await replica.letters()
    assert (letter.attempts, "Invalid JSON" in letter.error) == (outbox.MAX_ATTEMPTS, True)
    assert await replica.names() == ["created", "after"]


async def test_attempts_are_spaced_out_however_often_the_mail_is_read(replica, monkeypatch):
    monkeypatch.setattr(inbox, "RETRY_SECONDS", 3600)
    replica.poison.add("bad")
    await replica.post(CREATED, renamed("bad"))
    for _ in range(10):
        await replica.inbox.read(AUDIT)
    assert [letter.attempts for letter in await replica.letters()] == [1]


async def test_mail_behind_a_beginning_that_was_set_aside_is_kept_and_retried_in_order(replica):
    replica.poison.add("created")
    await replica.post(CREATED, renamed(1), renamed(2))
    await replica.read_all()
    letters = await replica.letters()
    assert len(letters) == 3
    replica.poison.clear()
    assert await outbox.retry(replica.database, letters[-1].id)
    await replica.read_all()
    assert (await replica.names(), await replica.letters()) == (["created", "1", "2"], [])


async def test_a_dead_letter_cannot_come_back_to_undo_later_news(replica):
    replica.poison.add("old")
    await replica.post(CREATED, renamed("old"))
    await replica.read_all()
    (letter,) = await replica.letters()
    await replica.post(renamed("new"))
    await replica.read_all()
    assert not await outbox.retry(replica.database, letter.id)
    assert await replica.names() == ["created", "new"]


async def test_deleting_an_audit_deletes_its_dead_letters_and_late_mail(replica):
    replica.poison.add("bad")
    await replica.post(CREATED, renamed("bad"))
    await replica.read_all()
    await replica.post(AuditDeleted(), renamed("late"))
    await replica.read_all()
    assert await replica.letters() == []
    with pytest.raises(NotFound):
        await replica.names()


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
async def test_replicas_that_race_for_mail_read_each_message_once(pair):
    for number in range(30):
        await pair[0].post(renamed(number))
        await asyncio.gather(*(replica.inbox.read(AUDIT) for replica in pair))
    assert await pair[1].names() == ["created", *map(str, range(30))]


@pytest.mark.scaled
@pytest.mark.parametrize("since", [0, 2, 5])
async def test_a_cache_from_before_a_restore_is_not_believed(pair, since):
    stale, other = pair
    for name in ("kept", "undone 1", "undone 2"):
        await stale.rename(name)
    await other.database.write(events.delete().where(events.c.number >= 2))
    for number in range(since):
        await other.rename(number)
    await other.database.write(outbox.outbox.delete())
    await other.post(renamed("mail"))
    await stale.inbox.read(AUDIT)
    assert await stale.names() == ["created", "kept", *map(str, range(since)), "mail"]
