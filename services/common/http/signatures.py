"""Standard Webhooks signatures, with keys that can be replaced without losing a message."""

import base64
import secrets
import time
from collections.abc import Mapping
from datetime import UTC, datetime

from pydantic import BaseModel, ConfigDict, Field
from standardwebhooks import Webhook, WebhookVerificationError

from ...domain.errors import Unauthenticated
from ...domain.plans import Options
from .schemas import View


class Rotation(Options):
    model_config = ConfigDict(json_schema_extra={"examples": [{"grace_seconds": 3600}]})

    grace_seconds: float = Field(86_400, ge=0, le=30 * 86_400)
    """How long the old secret stays good beside the new one."""


class Secret(View):
    secret: str
    """Shown only here."""


def _new_secret() -> str:
    return f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"


class Keys(BaseModel):
    """Stored as JSON, so a field may be added, with a default, but never changed."""

    current: str = Field(default_factory=_new_secret, repr=False)
    previous: str = Field("", repr=False)
    previous_until: float = 0

    def rotated(self, rotation: Rotation) -> "Keys":
        return Keys(previous=self.current, previous_until=time.time() + rotation.grace_seconds)

    def sign(self, message_id: str, body: str) -> dict[str, str]:
        now = datetime.now(UTC)
        return {
            "webhook-id": message_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": " ".join(key.sign(message_id, now, body) for key in self._in_force()),
        }

    def verify(self, headers: Mapping[str, str], body: bytes) -> None:
        """Refuses a signature by no key in force, and a timestamp more than five minutes from now."""
        for key in self._in_force():
            try:
                key.verify(body, dict(headers), json_parse=False)
            except WebhookVerificationError as error:
                reason = str(error)
            else:
                return
        raise Unauthenticated(f"The request is not signed as Standard Webhooks require. {reason}.")

    def _in_force(self) -> list[Webhook]:
        return [Webhook(self.current), *([Webhook(self.previous)] if time.time() < self.previous_until else [])]
