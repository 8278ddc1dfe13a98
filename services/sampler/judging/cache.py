"""Verdicts by content, model and prompt, for any later audit. One goes with the last audit that used it."""

from collections.abc import Mapping

from pydantic import TypeAdapter
from sqlalchemy import select

from ...common.db.database import Database, Session
from ...domain.judging import JudgeVerdict
from ..tables import verdicts

_OPINION = TypeAdapter(JudgeVerdict)


async def look_up(database: Database, keys: Mapping[int, str]) -> dict[int, JudgeVerdict]:
    rows = await database.fetch(select(verdicts.c.key, verdicts.c.body).where(verdicts.c.key.in_(keys.values())))
    bodies = {row.key: row.body for row in rows}
    return {triple: _OPINION.validate_json(bodies[key]) for triple, key in keys.items() if key in bodies}


def keep(session: Session, audit_id: str, keys: Mapping[int, str], opinions: Mapping[int, JudgeVerdict]) -> None:
    rows = [
        {"audit_id": audit_id, "triple": triple, "key": keys[triple], "body": _OPINION.dump_json(opinion).decode()}
        for triple, opinion in opinions.items()
        if triple in keys and opinion.probability is not None
    ]
    if rows:
        session.write(verdicts.insert(), rows)
