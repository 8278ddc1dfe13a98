import os
import subprocess
import sys

import pytest

from kgaudit import example
from kgaudit.domain.kernels import Kernel
from tests.statistics.audits import history, open_folder, plan_for

MODULE = "from kgaudit.domain.kernels import kernel\n{imports}\n@kernel\ndef {name}(x):\n    return {body}\n"


def python(code, folder):
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_the_cache_is_used_until_a_callee_or_constant_in_another_file_changes(tmp_path):
    def result(body, step):
        (tmp_path / "steps.py").write_text(f"STEP = {step}")
        (tmp_path / "inner.py").write_text(MODULE.format(imports="from steps import STEP", name="inner", body=body))
        return python("from outer import outer; print(outer(10), len(outer.compiled.stats.cache_hits))", tmp_path)

    (tmp_path / "outer.py").write_text(MODULE.format(imports="from inner import inner", name="outer", body="inner(x)"))
    assert result("x + STEP", 1) == ["11", "0"]
    assert result("x + STEP", 1) == ["11", "1"]
    assert result("x - STEP", 1) == ["9", "0"]
    assert result("x - STEP", 2) == ["8", "0"]


def test_kernels_run_as_python_give_the_same_graph_and_draws(tmp_path, monkeypatch):
    def audit(name):
        graph, truth = open_folder(example.FOLDER, tmp_path / name)
        units = [unit for draw, _ in history(graph, truth, plan_for(graph), 25)[1] for unit in draw.units]
        return graph.fingerprint, [number for unit in units for number in unit]

    fingerprint, compiled = audit("compiled")
    monkeypatch.setattr(Kernel, "should_interpret", lambda self, arguments: bool(self._longest))
    assert audit("interpreted") == (fingerprint, pytest.approx(compiled, rel=1e-6))


def test_a_small_audit_without_rules_reaches_its_first_question_without_numba(tmp_path):
    (tmp_path / "g.tsv").write_text(
        "subject\tpredicate\tobject\n" + "".join(f"s{n // 3}\tp\to{n}\n" for n in range(99))
    )
    code = (
        "import sys; from kgaudit.cli.main import app; from kgaudit.domain import kernels\n"
        "kernels.INTERPRETED_SECONDS = 60; sys.stdin = open('g.tsv'); sys.stdin.read()\n"
        "code = app(['audit', 'g.tsv', '--terminal', '--port', '0', '--data', 'data'], standalone_mode=False)\n"
        "print(code, any(slow in sys.modules for slow in ('numba', 'nats')))"
    )
    assert python(code, tmp_path)[-2:] == ["5", "False"]
