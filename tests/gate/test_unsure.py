from itertools import product

import numpy as np
import pytest

from benchmarks.linking import POPULATIONS, mention_rows
from kgaudit.collector.estimation.linking.purity import Purity
from kgaudit.domain.inference_graphs import NONE, Verdict
from kgaudit.domain.questions import CANNOT_TELL
from tests.linking.audits import audited, imported, triple_rows


@pytest.fixture(scope="module")
def doubted(tmp_path_factory):
    """40% right, 10% wrong, and people are unsure of the other half."""
    return imported(tmp_path_factory, triple_rows(([1] * 4 + [0] + ["unsure"] * 5) * 200))


@pytest.mark.parametrize("design", ["auto", "srs"])
@pytest.mark.parametrize(
    ("threshold", "decision"), [(0.2, "pass"), (0.55, "undecided"), (0.88, "undecided"), (0.99, "fail")]
)
def test_a_gate_decides_only_if_the_unsure_answers_cannot_matter(doubted, design, threshold, decision):
    assert audited(*doubted, design=design, threshold=threshold)[1].decision == decision


def test_an_undecided_gate_names_the_unsure_answers_as_the_cause(doubted):
    assert "unsure" in audited(*doubted, threshold=0.55)[1].note


@pytest.mark.parametrize("design", ["auto", "srs"])
def test_being_unsure_of_the_wrong_links_does_not_pass_them(tmp_path_factory, design):
    rows = mention_rows(POPULATIONS["poor-long-tail"](np.random.default_rng(1)))
    graph, gold = imported(tmp_path_factory, rows)

    def annotator(question):
        return gold.answer(question) if rows[question.node.mention]["gold"].endswith(".0") else CANNOT_TELL

    _, found, truth = audited(graph, gold, annotator=annotator, design=design, threshold=0.85, margin=0.08)
    assert truth < 0.8
    assert found.decision != "pass"


@pytest.mark.parametrize("groups", [(NONE, NONE), (NONE, 0, 1, 1), (0, NONE, 0, 1, NONE, 2)])
def test_unsure_mentions_count_as_the_worst_and_the_best_that_they_could_be(groups):
    def right(groups, unsure_as=Verdict.UNSURE):
        purity = Purity(unsure_as)
        for mention, group in enumerate(groups):
            purity.place(mention, group)
        return purity.right

    possible = [right(each) for each in product(*(range(5) if group == NONE else [group] for group in groups))]
    assert (right(groups, Verdict.INCORRECT), right(groups, Verdict.CORRECT)) == (min(possible), max(possible))
