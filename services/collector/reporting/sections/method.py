"""How the audit was made, so that it can be repeated."""

from importlib.metadata import version

from ..findings import Findings
from ..schemas import Method


def method(findings: Findings) -> Method:
    state, created = findings.state, findings.state.created
    return Method.model_validate(
        {
            **{name: getattr(state.plan, name) for name in ("spec", "costs", "seed", "population")},
            "review": created.review,
            "baseline": created.baseline,
            "graph": created.graph_name,
            "fingerprint": created.fingerprint,
            "annotators": len({annotator for _, annotator in state.answers}),
            "retracted": state.retracted.total(),
            "started_at": created.created_at,
            "version": version("kgaudit"),
        }
    )
