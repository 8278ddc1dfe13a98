"""The embedded set-up with only what Windows, macOS and Linux all have."""

import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from tests.harness import start_server
from tests.interfaces.test_command_line import kgaudit

LIKE_WINDOWS = {
    "PYTHONPATH": str(Path(__file__).with_name("no_posix")),
    "PYTHONIOENCODING": "cp1252",
    "PYTHONWARNDEFAULTENCODING": "1",
}


def test_a_whole_audit_without_the_posix_modules(tmp_path):
    rows = "".join(f"東京{n},próximo a,Łódź{n}\n" for n in range(5))
    (tmp_path / "graph.csv").write_text(f"subject,predicate,object\n{rows}", encoding="utf-8")
    command = [sys.executable, "-m", "kgaudit", "audit", "graph.csv", "--terminal", "--port", "0"]
    done = subprocess.run(command, input=b"n\n" * 5, capture_output=True, cwd=tmp_path, env=os.environ | LIKE_WINDOWS)
    assert (done.returncode, "東京0" in done.stdout.decode()) == (0, True), done.stderr.decode()
    [report] = tmp_path.glob("kgaudit-data/results/*/report.html")
    assert "Łódź4" in report.read_text(encoding="utf-8")


def test_the_server_stops_cleanly_without_them(tmp_path):
    process, _ = start_server(tmp_path, **LIKE_WINDOWS)
    with process:
        process.terminate()
    assert process.returncode == 0


def test_the_version():
    assert kgaudit("--version").output == f"kgaudit {version('kgaudit')}\n"
