"""One contract for both buses, and then what only NATS can go through."""

import shutil
from contextlib import suppress

import pytest

from kgaudit.common.ids import new_id
from kgaudit.common.messaging.bus import LocalBus
from kgaudit.common.messaging.nats_bus import NatsBus
from kgaudit.domain.errors import Unavailable, UserError
from tests.scaled.parts import eventually, frozen


@pytest.fixture
async def join():
    """Gives one more process's end of the bus."""
    local, ends = LocalBus(), []

    async def join(url, ready=True):
        ends.append(NatsBus(url) if url else local)
        await ends[-1].start()
        if ready:
            await eventually(lambda: is_up(ends[-1]))
        return ends[-1]

    yield join
    for end in ends:
        await end.close()


async def is_up(bus):
    with suppress(Unavailable):
        await bus.check()
        return True
    return False


async def is_down(bus):
    return not await is_up(bus)


async def test_a_queue_keeps_its_news_in_order_until_a_consumer_appears(join, bus_url):
    sender, queue, heard = await join(bus_url), new_id(), []
    for number in range(50):
        await sender.publish(queue, b"%d" % number)
    await sender.publish(new_id(), b"for another queue")
    await (await join(bus_url)).consume(queue, heard.append)
    await eventually(lambda: len(heard) >= 50)
    assert heard == [b"%d" % number for number in range(50)]


async def test_each_piece_of_news_reaches_one_consumer(join, bus_url):
    queue, heard = new_id(), []
    for _ in range(2):
        await (await join(bus_url)).consume(queue, heard.append)
    sender = await join(bus_url)
    sent = [b"%03d" % number for number in range(200)]
    for news in sent:
        await sender.publish(queue, news)
    await eventually(lambda: set(heard) == set(sent))
    assert sorted(heard) == sent


async def test_a_broadcast_reaches_all_who_listen_now(join, bus_url):
    sender, topic, ears = await join(bus_url), new_id(), ([], [])
    await sender.broadcast(topic, b"too early")
    await sender.check()
    for ear in ears:
        await (await join(bus_url)).listen(topic, ear.append)
    await sender.broadcast(new_id(), b"on another topic")
    await sender.broadcast(topic, "é\r\n".encode())
    await eventually(lambda: all(ears))
    assert ears == (["é\r\n".encode()], ["é\r\n".encode()])


@pytest.mark.parametrize("url", ["http://127.0.0.1", "nats://", "nats://user:hunter2@127.0.0.1:port"])
def test_a_bad_address_is_refused_without_being_shown(url):
    with pytest.raises(UserError, match="KGAUDIT_BUS_URL") as refusal:
        NatsBus(url)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.scaled
async def test_a_durable_consumer_goes_on_where_the_last_one_left_off(join, nats):
    sender, first, queue, heard = await join(nats.url), await join(nats.url), new_id(), []
    await first.consume(queue, heard.append)
    await sender.publish(queue, b"before")
    await eventually(lambda: heard)
    await first.close()
    await eventually(lambda: is_unbound(sender, queue))
    await sender.publish(queue, b"between")
    await (await join(nats.url)).consume(queue, heard.append)
    await eventually(lambda: len(heard) >= 2)
    assert heard == [b"before", b"between"]


async def is_unbound(bus, queue):
    return not (await bus._client.jetstream().consumer_info("kgaudit", queue)).push_bound


@pytest.mark.scaled
async def test_a_server_that_comes_back_empty_is_set_up_again(join, nats):
    bus, queue, heard = await join(nats.url), new_id(), []
    await bus.consume(queue, heard.append)
    await bus.listen(queue, heard.append)
    await nats.kill()
    await eventually(lambda: is_down(bus))
    with pytest.raises(Unavailable):
        await bus.publish(queue, b"lost")
    shutil.rmtree(nats.folder / "data")
    await nats.start()

    async def gets_through():
        with suppress(Unavailable):
            await bus.publish(queue, b"queued")
            await bus.broadcast(queue, b"broadcast")
        return set(heard) == {b"queued", b"broadcast"}

    assert await eventually(gets_through)


@pytest.mark.scaled
async def test_a_service_can_start_before_the_server(join, nats):
    await nats.kill()
    bus, queue, heard = await join(nats.url, ready=False), new_id(), []
    await bus.consume(queue, heard.append)
    assert await is_down(bus)
    await nats.start()
    await (await join(nats.url)).publish(queue, b"news")
    assert await eventually(lambda: heard) == [b"news"]


@pytest.mark.scaled
async def test_a_hung_server_holds_no_sender_up(join, nats):
    bus = await join(nats.url)
    with frozen(nats):
        await bus.publish(new_id(), b"news")
        assert await is_down(bus)
    await eventually(lambda: is_up(bus))


@pytest.mark.scaled
async def test_a_wrong_password_is_logged_as_such_but_not_shown(join, nats, caplog):
    bus = await join(nats.url.replace(nats.secret(), "hunter2"), ready=False)
    await eventually(lambda: "Authorization Violation" in caplog.text)
    assert await is_down(bus)
    assert "hunter2" not in caplog.text
