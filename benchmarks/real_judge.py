"""A whole audit against a real OpenAI-compatible server: `make test-real-judge`.

A few triples of the example get the model's opinion, and a simulated annotator then takes the audit up. It shows that
the protocol works, and nothing about savings. Without `--model`, it serves a tiny model with `llama-server`.
"""

import argparse
import csv
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

import kgaudit
from kgaudit import example


def audit(model: str, triples: int, folder: Path) -> None:
    (graph := folder / "graph").mkdir()
    rows = [row.split("\t")[:6] for row in (example.FOLDER / "triples.tsv").read_text("utf-8").splitlines()]
    (graph / "triples.tsv").write_text("".join("\t".join(row) + "\n" for row in rows[: triples + 1]), "utf-8")
    (graph / "sources.jsonl").write_bytes((example.FOLDER / "sources.jsonl").read_bytes())
    gold = dict(csv.reader((example.FOLDER / "gold_triples.tsv").read_text("utf-8").splitlines(), delimiter="\t"))
    print(kgaudit.audit(graph, judge=model, unattended=True, data=folder / "data").summary)
    result = kgaudit.audit(graph, lambda triple: gold[triple.id] == "1", judge=model, data=folder / "data")
    print(result.summary, result.report.result.judge, sep="\n")
    for row in result.labels:
        print(row.id, row.label, row.judge_probability, repr(row.judge_reason)[:80])
    assert result.report.result.status == "finished"
    assert result.report.trust.usage.tokens
    assert any(row.judge_probability is not None for row in result.labels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="one that OPENAI_BASE_URL serves")
    parser.add_argument("--triples", type=int, default=8)
    parser.add_argument("--weights", type=Path, default=Path(".venv/real-judge/model.gguf"))
    options = parser.parse_args()
    with ExitStack() as stack:
        if not options.model:
            from benchmarks.small_model import serving

            os.environ.pop("OPENAI_API_KEY", None)
            os.environ["OPENAI_BASE_URL"] = stack.enter_context(serving(options.weights))
        audit(options.model or "small", options.triples, Path(stack.enter_context(tempfile.TemporaryDirectory())))


if __name__ == "__main__":
    main()
