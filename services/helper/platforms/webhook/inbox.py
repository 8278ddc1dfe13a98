"""The inbox of platforms' reports: stored and acknowledged first, and acted on afterwards.

Each report says all there is to say about one task and one worker, and the latest holds. So neither repeats nor the
order of arrival matter, and no list of message ids has to be kept.
"""

from typing import get_args

from pydantic import TypeAdapter
from sqlalchemy import bindparam, exc, select

from ....common.db.database import Database
from ....common.ids import unknown
from ....domain.errors import UserError
from ...actions import Actions
from ..channel import Channel
from ..tables import channels, reports
from .schemas import AnswerReport, NoAnswerReport, Report

REJECTIONS_KEPT = 100

_REPORT: TypeAdapter[Report] = TypeAdapter(Report)
_AT_ONE_MOMENT = [
    type for kind in (AnswerReport, NoAnswerReport) for type in get_args(kind.model_fields["type"].annotation)
]
"""The order of reports that have the same timestamp."""
_unread = reports.c.error.is_(None)


async def store(database: Database, channel: Channel, message_id: str, report: Report) -> None:
    body = report.model_dump_json(exclude_unset=True)
    try:
        await database.write(reports.insert(), {"channel_id": channel.id, "message_id": message_id, "body": body})
    except exc.IntegrityError:
        raise unknown("channel", channel.id) from None


async def waiting(database: Database) -> list[Channel]:
    with_mail = select(channels).where(channels.c.id.in_(select(reports.c.channel_id).where(_unread)))
    return [Channel.stored_as(row) for row in await database.fetch(with_mail)]


async def read(actions: Actions, channel: Channel, limit: int | None) -> int:
    """Act on up to `limit` reports, and return how many there were. Each leaves in the turn that stores its effect."""
    session, ours = actions.turn.session, reports.c.channel_id == channel.id
    rows = await session.fetch(select(reports).where(ours, _unread).order_by(reports.c.id).limit(limit))
    used = []
    for row in rows:
        try:
            _act(actions, channel, _REPORT.validate_json(row.body))
        except UserError as error:
            session.write(reports.update().where(reports.c.id == row.id).values(error=str(error)))
        else:
            used.append({"used": row.id})
    if used:
        session.write(reports.delete().where(reports.c.id == bindparam("used")), used)
    if len(used) < len(rows):
        stale = select(reports.c.id).where(ours, ~_unread).order_by(reports.c.id.desc()).offset(REJECTIONS_KEPT)
        session.write(reports.delete().where(reports.c.id.in_(stale)))
    return len(rows)


def _act(actions: Actions, channel: Channel, report: Report) -> None:
    """Versions sort by time. Ties go by content, so that every order of arrival ends the same."""
    task, worker = channel.lease_of(actions.state, report.data.task_id).task, report.data.worker
    judgement = report.data if isinstance(report, AnswerReport) else None
    content = (judgement.verdict or judgement.same_as) if judgement else None
    version = f"{report.timestamp.timestamp():020.6f} {_AT_ONE_MOMENT.index(report.type)} {content or ''}"
    if version > channel.version(actions.state, task, worker):
        channel.record_report(actions, task, worker, version, judgement)
