"""One contract for both buses, and then what only NATS can go through."""

import random
import shutil
from contextlib import suppress
from functools import partial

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


async def test_a_queue_reaches_each_of_its_consumers_in_order_from_when_they_began(join, bus_url):
    sender, queue, ears = await join(bus_url), new_id(), ([], [])
    await sender.publish(queue, b"from before a restore")
    await sender.check()
    for ear in ears:
        await (consumer := await join(bus_url)).consume(queue, ear.append)
        await eventually(partial(is_up, consumer))
    await sender.publish(new_id(), b"for another queue")
    sent = [b"%d" % number for number in range(50)]
    for payload in sent:
        await sender.publish(queue, payload)
    await eventually(lambda: all(len(ear) >= 50 for ear in ears))
    assert ears == (sent, sent)


async def test_a_payload_may_be_larger_than_nats_allows(join, bus_url):
    sender, receiver, name, heard = await join(bus_url), await join(bus_url), new_id(), []
    large = random.Random(0).randbytes(3_500_000)

    async def reply(_):
        return large

    await receiver.consume(name, heard.append)
    await receiver.respond(name, reply)
    await sender.publish(name, large)
    assert await eventually(lambda: heard) == [large]
    assert await sender.request(name, b"") == large


async def test_a_request_that_no_one_can_answer_says_so(join, bus_url):
    async def fail(_):
        raise Unavailable

    bus = await join(bus_url)
    with pytest.raises(Unavailable, match="The helper is not answering"):
        await bus.request(f"helper.{new_id()}", b"")
    await bus.respond(subject := new_id(), fail)
    with pytest.raises(Unavailable):
        await bus.request(subject, b"")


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
async def test_a_password_is_percent_decoded(join, nats):
    encoded = "".join(f"%{ord(character):02X}" for character in nats.secret())
    assert await is_up(await join(nats.url.replace(nats.secret(), encoded)))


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
    await eventually(lambda: is_up(bus))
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
