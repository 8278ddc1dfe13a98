import asyncio
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, WebSocket, WebSocketDisconnect, status

from ...common.http.access import SUBPROTOCOL, Reader, admit
from ...common.http.problems import USUAL
from ...common.runtime import part
from ...domain.errors import Unauthenticated, Unavailable
from ..schemas import EstimateView, Moment
from ..service import Collector
from ..watchers import Feed

MAX_MOMENTS = 500
TOKEN_CHECK_SECONDS = 5
"""How soon a stream with nothing to send is closed once its token is revoked."""

router = APIRouter(prefix="/v1/estimates", tags=["estimates"], responses=USUAL)
CurrentCollector = Annotated[Collector, part("collector")]


@router.get("/{audit_id}")
async def get_estimate(audit_id: str, _: Reader, collector: CurrentCollector) -> EstimateView:
    """The audit's figures now. The WebSocket at `/v1/estimates/{audit_id}/stream` sends them at every change."""
    async with collector.current(audit_id) as turn:
        return turn.state.view()


@router.get("/{audit_id}/history")
async def get_history(audit_id: str, _: Reader, collector: CurrentCollector) -> list[Moment]:
    """The estimates after each answer, thinned to at most 500, for a chart."""
    async with collector.current(audit_id) as turn:
        history = turn.state.history
        return history[:: -(len(history) // MAX_MOMENTS + 1)][::-1]


@router.websocket("/{audit_id}/stream")
async def stream_estimate(audit_id: str, socket: WebSocket, collector: CurrentCollector) -> None:
    await admit(socket, "admin", "viewer")
    async with collector.watching(audit_id) as feed:
        await socket.accept(SUBPROTOCOL if SUBPROTOCOL in socket.scope["subprotocols"] else None)
        duties = [asyncio.create_task(duty) for duty in (_send(socket, feed), _listen(socket), _recheck(socket))]
        try:
            await asyncio.wait(duties, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for duty in duties:
                duty.cancel()


async def _send(socket: WebSocket, feed: Feed) -> None:
    with suppress(WebSocketDisconnect):
        state = feed.state
        while state is not None:
            await socket.send_text(state)
            state = await feed.after(state)
            if state is not None and await _closed_as_revoked(socket):
                return
        await socket.close(status.WS_1000_NORMAL_CLOSURE, "The audit was deleted.")


async def _listen(socket: WebSocket) -> None:
    while (await socket.receive())["type"] != "websocket.disconnect":
        pass


async def _recheck(socket: WebSocket) -> None:
    while True:
        await asyncio.sleep(TOKEN_CHECK_SECONDS)
        if await _closed_as_revoked(socket):
            return


async def _closed_as_revoked(socket: WebSocket) -> bool:
    try:
        with suppress(Unavailable):
            await admit(socket, "admin", "viewer")
    except Unauthenticated:
        await socket.close(status.WS_1008_POLICY_VIOLATION, "The token was revoked.")
        return True
    return False
