"""Sends deliveries, at least once and in order within each type, however many replicas there are."""

import asyncio
import random
import time
from contextlib import suppress
from http import HTTPStatus
from typing import Any, NamedTuple

import httpx
from prometheus_client import Counter
from sqlalchemy import Row, bindparam, exists, select

from ...common.http.retry_after import seconds_asked
from ...common.http.signatures import Keys
from ...common.http.targets import BadTarget, guarded_client
from ...common.logs import about_audit
from ...common.runtime import Runtime
from ...domain.errors import NotFound
from .endpoints import Endpoints
from .tables import deliveries, webhooks

SWEEP_SECONDS = 1.0
"""Also the time over which notices of one type are merged."""
ATTEMPT_SECONDS = 15
FIRST_PAUSE = 2.0
LONGEST_PAUSE = 3600
GIVE_UP_SECONDS = 3 * 86_400
LOGGED = 100
"""How many deliveries of each type an endpoint's log keeps."""
AT_ONCE = 50

FAILURES = Counter("kgaudit_webhook_failures", "Attempts to deliver a webhook that failed")

_earlier = deliveries.alias("earlier")
_DUE = (
    select(deliveries, webhooks.c.audit_id, webhooks.c.url, webhooks.c["keys"])
    .join(webhooks)
    .where(deliveries.c.due_at <= bindparam("now"), webhooks.c.quiet_until <= bindparam("now"))
    .where(
        ~exists().where(
            _earlier.c.webhook_id == deliveries.c.webhook_id,
            _earlier.c.type == deliveries.c.type,
            _earlier.c.number < deliveries.c.number,
            _earlier.c.due_at.is_not(None),
        )
    )
    .order_by(deliveries.c.due_at)
    .limit(bindparam("limit"))
)

Due = Row[*tuple[Any, ...]]


class Attempt(NamedTuple):
    status: int | None
    error: str | None
    retry_after: float = 0


class WebhookSender:
    def __init__(self, runtime: Runtime, endpoints: Endpoints) -> None:
        self._runtime = runtime
        self._database = runtime.database
        self._endpoints = endpoints
        self._sending: set[asyncio.Task[None]] = set()

    def start(self) -> None:
        self._runtime.background.every(SWEEP_SECONDS, self._sweep)

    async def _sweep(self) -> None:
        for due in await self._database.fetch(_DUE, {"now": time.time(), "limit": AT_ONCE - len(self._sending)}):
            sending = self._runtime.background.spawn(self._deliver(due))
            self._sending.add(sending)
            sending.add_done_callback(self._sending.discard)

    async def _deliver(self, due: Due) -> None:
        with about_audit(due.audit_id):
            if body := await self._claim(due):
                attempt = await self._send(due, body)
                FAILURES.inc(attempt.error is not None)
                await self._note(due, attempt)
                if attempt.status == HTTPStatus.GONE:
                    with suppress(NotFound):
                        await self._endpoints.disable(due.webhook_id)

    async def _claim(self, due: Due) -> str | None:
        """The body, which is fixed from here on; None if another replica was first. A claim outlasts its attempt."""
        now = time.time()
        claim = (
            deliveries.update()
            .where(deliveries.c.number == due.number, deliveries.c.due_at == due.due_at)
            .values(attempts=due.attempts + 1, attempted_at=now, due_at=now + 2 * ATTEMPT_SECONDS)
        )
        async with self._database.transaction() as connection:
            body: str | None = await connection.scalar(claim.returning(deliveries.c.body))
        return body

    async def _send(self, due: Due, body: str) -> Attempt:
        """The reply's body is never read."""
        headers = Keys.model_validate_json(due.keys).sign(due.id, body) | {"content-type": "application/json"}
        try:
            async with (
                asyncio.timeout(ATTEMPT_SECONDS),
                await guarded_client(self._runtime.settings, ATTEMPT_SECONDS) as client,
                client.stream("POST", due.url, content=body, headers=headers) as reply,
            ):
                if reply.is_success:
                    return Attempt(reply.status_code, None)
                if reply.status_code == HTTPStatus.GONE:  # quiet at once, since disabling takes a turn of its own
                    return Attempt(reply.status_code, "The endpoint is gone.", LONGEST_PAUSE)
                error = "Redirects are not followed." if reply.is_redirect else "The reply was not 2xx."
                retry_after = seconds_asked(reply.headers.get("retry-after", ""), GIVE_UP_SECONDS)
                return Attempt(reply.status_code, error, retry_after)
        except BadTarget as refusal:
            return Attempt(None, str(refusal))
        except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as failure:
            return Attempt(None, f"No reply: {type(failure).__name__}.")

    async def _note(self, due: Due, attempt: Attempt) -> None:
        now = time.time()
        again = attempt.error and now < due.created_at + GIVE_UP_SECONDS
        due_at = now + pause(due.attempts + 1) if again else None
        outcome = {"response_status": attempt.status, "error": attempt.error, "due_at": due_at}
        this = deliveries.c.number == due.number, deliveries.c.due_at.is_not(None)
        lane = deliveries.c.webhook_id == due.webhook_id, deliveries.c.type == due.type
        beyond_the_log = select(deliveries.c.number).where(*lane).order_by(deliveries.c.number.desc()).offset(LOGGED)
        async with self._database.transaction() as connection:
            if attempt.retry_after:
                quiet = webhooks.update().values(quiet_until=now + attempt.retry_after)
                await connection.execute(quiet.where(webhooks.c.id == due.webhook_id))
            await connection.execute(deliveries.update().where(*this).values(outcome))
            await connection.execute(deliveries.delete().where(deliveries.c.number.in_(beyond_the_log)))


def pause(attempts: int) -> float:
    """Doubles with each failure, with jitter so that deliveries which failed together do not return together."""
    return min(FIRST_PAUSE * 2.0 ** min(attempts - 1, 30), LONGEST_PAUSE) * random.uniform(0.8, 1)
