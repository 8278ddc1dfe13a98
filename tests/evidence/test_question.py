"""One stated question, which tasks, instructions, inference and the report all follow."""

import pytest

from kgaudit.domain.errors import UserError
from kgaudit.domain.inference_graphs import Verdict
from kgaudit.domain.plans import AuditSpec, make_plan
from kgaudit.simulator.loop import LocalAudit
from tests.harness import all_correct
from tests.importing.saving import tsv

SPOUSE = "http://example.org/spouse"
RULE = {"rules.txt": f'certain: "{SPOUSE}"(X, Y) -> "{SPOUSE}"(Y, X)\n'}
ONTOLOGY = {"ontology.ttl": f"<{SPOUSE}> a <http://www.w3.org/2002/07/owl#SymmetricProperty> .\n"}


def couples(second_text):
    rows = [
        row
        for n in range(4)
        for row in ((f"a{n}", SPOUSE, f"b{n}", f"a{n} wed b{n}."), (f"b{n}", SPOUSE, f"a{n}", second_text.format(n=n)))
    ]
    return {"triples.tsv": tsv(("subject", "predicate", "object", "text"), *rows)}


APART, TOGETHER = couples("b{n} and a{n} like chess."), couples("a{n} wed b{n}.")


def run(graph, answer, **spec):
    audit = LocalAudit(graph, make_plan(AuditSpec(seed=0, **spec), graph.population))
    return audit, audit.run(answer)["triples"].estimate


@pytest.mark.parametrize(("rules", "spec"), [(ONTOLOGY, {}), (RULE, {"question": "supported"})])
@pytest.mark.parametrize("design", ["auto", "weighted"])
def test_support_is_not_carried_from_one_source_to_another(load, rules, spec, design):
    graph = load(APART | rules).graph
    audit, estimate = run(
        graph, lambda q: Verdict.INCORRECT if q.triple % 2 else Verdict.CORRECT, design=design, **spec
    )
    assert (audit.plan.question, estimate, audit.collector.inferred) == ("supported", 0.5, 0)


@pytest.mark.parametrize(("triples", "question"), [(APART, "true"), (TOGETHER, "supported")])
def test_a_users_own_rules_pay_by_default(load, triples, question):
    audit, estimate = run(load(triples | RULE).graph, lambda _: Verdict.CORRECT)
    assert (audit.plan.question, estimate, audit.meter.answers) == (question, 1, 4)


def test_support_cannot_be_asked_without_sources(load):
    population = load({"triples.tsv": tsv(("subject", "predicate", "object"), ("a", "p", "b"))}).graph.population
    assert make_plan(AuditSpec(), population).question == "true"
    with pytest.raises(UserError, match="no sources"):
        make_plan(AuditSpec(question="supported"), population)


@pytest.mark.parametrize(
    ("question", "told", "found", "other"),
    [
        ("supported", "its source says", "are supported by their source", "true"),
        ("true", "if it is true", "are true", "supported"),
    ],
)
async def test_tasks_instructions_and_the_report_ask_the_same(api, question, told, found, other):
    graph = (await api.upload(APART))["id"]
    audit = await api.audit(graph, question=question)
    assert told in (await api.call("GET", f"/v1/work/{audit}/briefing"))["instructions"]
    assert {task["question"] for task in await api.work(audit, all_correct)} == {question}
    assert found in (await api.call("GET", f"/v1/estimates/{audit}/report"))["summary"]
    again = await api.audit(graph, baseline=audit)
    assert told in (await api.call("GET", f"/v1/work/{again}/briefing"))["instructions"]
    refused = await api.post("/v1/audits", json={"graph_id": graph, "baseline": audit, "question": other})
    assert "cannot be reused" in refused.json()["detail"]
