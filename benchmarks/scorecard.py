"""Coverage and human time of `auto` on the public and the stress sets, beside the published designs."""

import json
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import Any, NamedTuple

import typer
from matplotlib.figure import Figure

from benchmarks.sets import SHARED, opened

REFERENCES = ("srs-wilson-fpc", "srs-wilson")
"""Random sampling with Wilson's interval, the only published design that stays near its claimed coverage. It draws
without replacement and takes credit for that, except for linking, where the pairs are too many for it to matter."""
MARGINS = ("0.05", "0.02")


class Row(NamedTuple):
    name: str
    known: dict[str, Any]
    """The set's entry in peers.json."""
    coverage: float | None
    bias: float | None
    cost_s: float

    @property
    def reference(self) -> str:
        return next(name for name in REFERENCES if name in self.known["peers"])

    def saving(self, cost_s: float) -> float:
        return float(self.known["peers"][self.reference]["cost_s"] / cost_s)


def measure(folder: Path, name: str, known: dict[str, Any], margin: str, runs: int) -> Row:
    with opened(folder / name) as bench:
        summary = bench.audit(runs, margin=float(margin), measure=known["measure"], cost_model=known["cost_model"])
    score = summary.scores[known["measure"]]
    return Row(name, known, score.coverage, score.bias, summary.cost_s)


def print_table(rows: list[Row]) -> None:
    print("| Set | Accuracy | Coverage | Bias | Human time | Saving | Over the best in hindsight |")
    print("|---" + "|--:" * 6 + "|")
    for row in rows:
        peers = row.known["peers"]
        best = min(peer["cost_s"] for name, peer in peers.items() if peer["coverage"] >= 0.93 or name == row.reference)
        figures = f"{row.known['gold']:.1%} | {row.coverage:.1%} | {row.bias:+.2%} | {row.cost_s:,.0f} s"
        print(f"| {row.name} | {figures} | {row.saving(row.cost_s):.2f}× | {best / row.cost_s:.2f}× |")
    real = [row for row in rows if row.name.startswith("real") and row.known["measure"] == "triples"]
    saving = geometric_mean(row.saving(row.cost_s) for row in real)
    rest = geometric_mean(row.saving(row.cost_s) for row in real if row.name != "real/factbench")
    coverage = fmean(row.coverage or 0.0 for row in rows)
    print(f"\nMean coverage {coverage:.1%}. ", end="")
    print(f"Saving on the real triple sets: {saving:.2f}×, and {rest:.2f}× without `factbench`.\n")


def plot(tables: dict[str, list[Row]], file: Path) -> None:
    figure = Figure(figsize=(11, 4.6), layout="constrained")
    for axes, (margin, rows) in zip(figure.subplots(1, len(tables), sharey=True), tables.items(), strict=True):
        for peer in rows[0].known["peers"]:
            scored = [(row, row.known["peers"][peer]) for row in rows if peer in row.known["peers"]]
            draws, interval = peer.split("-", 1)
            axes.scatter(
                [1 / row.saving(score["cost_s"]) for row, score in scored],
                [max(65.5, 100 * score["coverage"]) for _, score in scored],
                s=22,
                marker={"srs": "x", "twcs": "+"}[draws],
                color={"wald": "#d55e00", "wilson": "#009e73", "wilson-fpc": "#000000", "ahpd": "#cc79a7"}[interval],
                label=peer,
            )
        costs, coverages = [1 / row.saving(row.cost_s) for row in rows], [100 * (row.coverage or 0) for row in rows]
        axes.scatter(costs, coverages, s=36, color="#0050a0", edgecolor="white", label="kgaudit auto")
        axes.axhline(95, color="grey", linewidth=0.8, zorder=0)
        axes.set(xscale="log", ylim=(65, 101), title=f"±{float(margin):.0%}: one point for each set")
        axes.set_xlabel("Human time, as a multiple of random sampling's")
        axes.set_xticks([0.125, 0.25, 0.5, 1, 2], ["1/8", "1/4", "1/2", "1", "2"])
        axes.minorticks_off()
    figure.axes[0].set_ylabel("Coverage of a 95% interval (%; lower is drawn at the edge)")
    figure.axes[0].legend(loc="lower left", frameon=False)
    figure.savefig(file, dpi=110)


def main(
    datasets: Path = SHARED / "datasets",
    peers: Path = SHARED / "bench" / "peers.json",
    runs: int = 2000,
    image: Path = Path("docs/images/cost-and-coverage.png"),
) -> None:
    known = json.loads(peers.read_text())
    tables = {}
    for margin in MARGINS:
        tables[margin] = [measure(datasets, name, entry[margin], margin, runs) for name, entry in known.items()]
        print_table(tables[margin])
    plot(tables, image)


if __name__ == "__main__":
    typer.run(main)
