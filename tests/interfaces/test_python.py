"""`kgaudit.audit` and `kgaudit.Client`."""

import asyncio

import numpy as np
import pandas as pd
import pytest

import kgaudit
from kgaudit import example
from kgaudit.domain.errors import NotFound, Unauthenticated
from tests.harness import ADMIN, Oracle

ROWS = [{"subject": f"s{n}", "predicate": "p", "object": f"o{n}"} for n in range(20)]


def test_a_folder_with_both_functions():
    truth = Oracle()
    result = kgaudit.audit(
        example.FOLDER,
        label=lambda triple: truth.triples[triple.id] == "1",
        link=lambda mention, others: next(
            (o for o in others if truth.mentions[o.id] == truth.mentions[mention.id]), None
        ),
        margin=0.1,
        seed=3,
    )
    assert result.triples.estimate == pytest.approx(truth.accuracy, abs=0.2)
    assert result.linking.estimate > 0.7
    assert result.summary in result.html
    assert {row.kind for row in result.labels} == {"triple", "mention"}


def test_a_data_frame():
    result = kgaudit.audit(pd.DataFrame(ROWS), lambda triple: np.bool_(len(triple.subject) == 2), margin=0.01)
    assert (result.triples.low, result.triples.high) == (0.5, 0.5)


def test_answers_outlive_a_function_that_fails(tmp_path):
    asked = []

    def label(triple):
        asked.append(triple.subject)
        return "no" if len(asked) == 6 else True

    with pytest.raises(kgaudit.UserError, match="returned 'no'"):
        kgaudit.audit(ROWS, label, data=tmp_path, margin=0.01)
    assert kgaudit.audit(ROWS, label, data=tmp_path, margin=0.01).triples.estimate == 1
    assert len(asked) == len(ROWS) + 1


async def test_the_client_runs_an_audit_and_raises_what_the_server_says(api):
    def use():
        truth = Oracle()
        with kgaudit.Client(str(api.base_url), ADMIN) as client:
            graph = client.upload(example.FOLDER)
            assert not any("gold" in note for note in graph.report.notes)
            expected = client.forecast(graph.id, margin=0.15, measure="triples")
            audit = client.start_audit(graph.id, margin=0.15, measure="triples", design="srs", seed=1)
            for task in client.tasks(audit.id):
                client.answer(task, kgaudit.Verdict(truth(task.model_dump())["verdict"]))
            assert 0.3 < client.report(audit.id).result.cost_s / expected.seconds_if_half_right < 1.5
            client.delete_audit(audit.id)
            with pytest.raises(NotFound, match="no audit"):
                client.estimate(audit.id)
        with kgaudit.Client(str(api.base_url), "guess") as stranger, pytest.raises(Unauthenticated):
            stranger.audits()

    await asyncio.to_thread(use)


def test_the_last_audit_of_the_same_rows_is_built_on_and_can_be_broken_down_or_narrowed(tmp_path):
    frame = pd.DataFrame(
        {"subject": f"s{n}", "predicate": "p", "object": f"o{n}", "by": "ab"[n % 2]} for n in range(900)
    )
    asked = []

    def audit(frame, **settings):
        asked.clear()
        return kgaudit.audit(
            frame, lambda card: asked.append(card.id) or card.subject[-1] != "0", data=tmp_path, **settings
        )

    audit(frame, margin=0.07, design="srs", seed=1)
    groups = audit(frame, margin=0.08, baseline="last", by="by").breakdowns_frame()
    assert (len(asked), max(groups.high - groups.low) < 0.4) == (0, True)
    focus = {"focus": {"by": "by", "group": "a"}, "by": "by", "baseline": "last"}
    audit(frame, margin=0.07, **focus)
    audit(frame.drop(index=1), margin=0.08, **focus)
    assert not asked
