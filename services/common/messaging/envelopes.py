"""What travels on the bus: messages in their envelopes, and what services say to each other about them."""

from typing import get_args

from pydantic import BaseModel

from ...domain.messages import ServiceName

SERVICES: tuple[ServiceName, ...] = get_args(ServiceName)


class Envelope(BaseModel):
    """One message for one recipient."""

    audit_id: str
    sender: ServiceName
    sequence: int
    """Counts the messages of this audit from this sender to this recipient, from 1."""
    clock: dict[str, int]
    """The sender's `Clock` when it was sent."""
    topic: str
    body: str
    created_at: float


class Mail(BaseModel):
    envelopes: list[Envelope] = []
    overdue: list[str] = []
    """Audits with more messages that have not been acknowledged. The recipient should ask for them."""


class Acknowledgement(BaseModel):
    """A recipient has committed the effects of these messages."""

    replica: str
    received: dict[str, dict[ServiceName, int]]
    """For each audit and sender, the last sequence number."""


class Resend(BaseModel):
    """Asks a sender for the `Mail` of one audit that has not been acknowledged."""

    audit_id: str
    recipient: ServiceName
    after: int


def others(service: ServiceName) -> list[ServiceName]:
    return [other for other in SERVICES if other != service]


def acknowledgements_of(recipient: ServiceName) -> str:
    """The topic."""
    return f"acknowledged.{recipient}"
