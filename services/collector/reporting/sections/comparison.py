"""For a pair of graphs: the figures, and the checked claims on which the new graph is the worse."""

from ....domain.inference_graphs import Verdict
from ..findings import Findings
from ..schemas import ChangedTriple, ComparisonFindings


def comparison(findings: Findings) -> ComparisonFindings | None:
    state, found = findings.state, findings.view.triples
    if not (pair := state.plan.population.pair):
        return None
    new_errors, lost_facts = [], []
    for triple in sorted(findings.labels, key=lambda row: (state.triples[row].predicate, state.triples[row].subject)):
        origin, verdict = state.facts[triple].origin, findings.labels[triple].verdict
        assert origin
        if origin.new and not origin.old and verdict == Verdict.INCORRECT:
            new_errors.append(_changed(findings, triple, origin.new))
        if origin.old and not (origin.new or origin.reworded) and verdict == Verdict.CORRECT:
            lost_facts.append(_changed(findings, triple, origin.old))
    figures = found.comparison if found else None
    return ComparisonFindings(pair=pair, figures=figures, new_errors=new_errors, lost_facts=lost_facts)


def _changed(findings: Findings, triple: int, own_id: str) -> ChangedTriple:
    remarks = findings.remarks(triple)
    return ChangedTriple(id=own_id, triple=findings.state.triples[triple], faults=remarks.faults, notes=remarks.notes)
