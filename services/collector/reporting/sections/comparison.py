"""For a pair of graphs: the figures, and the checked claims on which the new graph is the worse."""

from ....domain.inference_graphs import Verdict
from ..findings import Findings
from ..schemas import ChangedTriple, ComparisonFindings


def comparison(findings: Findings) -> ComparisonFindings | None:
    state, found = findings.state, findings.view.triples
    if not (pair := state.plan.population.pair):
        return None
    changed: dict[tuple[bool, Verdict], list[ChangedTriple]] = {
        (is_new, verdict): [] for is_new in (True, False) for verdict in Verdict
    }
    for triple in sorted(findings.labels, key=lambda row: (state.triples[row].predicate, state.triples[row].subject)):
        origin = state.facts[triple].origin
        if origin and not (origin.new and origin.old):
            remarks = findings.remarks(triple)
            changed[bool(origin.new), findings.labels[triple].verdict].append(
                ChangedTriple(
                    id=origin.new or origin.old or "",
                    triple=state.triples[triple],
                    faults=remarks.faults,
                    notes=remarks.notes,
                )
            )
    return ComparisonFindings(
        pair=pair,
        figures=found.comparison if found else None,
        new_errors=changed[True, Verdict.INCORRECT],
        lost_facts=changed[False, Verdict.CORRECT],
        dropped_errors=len(changed[False, Verdict.INCORRECT]),
        gained_facts=len(changed[True, Verdict.CORRECT]),
    )
