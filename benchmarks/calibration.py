"""Exact coverage of the stopping rule for simple random labels from a large graph: no simulation error."""

import numpy as np
import typer
from numpy.typing import NDArray
from scipy.stats import binom

from kgaudit.collector.estimation.estimator import Reading
from kgaudit.collector.estimation.moments import IMAGINED
from kgaudit.collector.estimation.stopping.intervals import Interval


def reading_of(right: int, labels: int) -> Reading:
    p, q = right / labels, 1 - right / labels
    second, third, fourth = (
        (right + IMAGINED) * q**power + (labels - right + IMAGINED) * (-p) ** power for power in (2, 3, 4)
    )
    return Reading(p, p * q / labels, third / second / labels, fourth / second / labels**2)


def exact(margin: float, confidence: float, accuracies: NDArray[np.float64]) -> NDArray[np.float64]:
    """Rows: coverage, bias and expected labels at each accuracy.

    `going[k]` is the share of the orderings of k right labels among n that have not stopped yet. It does not depend
    on the accuracy, so one pass serves them all.
    """
    interval, going, labels = Interval(margin, confidence), np.ones(1), 0
    totals = np.zeros((3, len(accuracies)))
    while going.any():
        labels += 1
        right = np.arange(labels + 1)
        going = np.append(going, 0) * (1 - right / labels) + np.append(0, going) * right / labels
        alive = np.flatnonzero(going).tolist()
        for edge in (alive, alive[::-1]):  # the rule is met first by the most lopsided samples
            for count in edge:
                if not going[count] or not interval.reached(reading := reading_of(count, labels), labels):
                    break
                estimate, low, high = interval.bounds(reading, at_margin=True)
                chance = going[count] * binom.pmf(count, labels, accuracies)
                totals[0] += chance * ((low <= accuracies) & (accuracies <= high))
                totals[1] += chance * (estimate - accuracies)
                totals[2] += chance * labels
                going[count] = 0
    return totals


def main() -> None:
    accuracies = np.arange(0.5, 1, 0.0005) + 1e-7
    print("| Margin | Confidence | Least coverage | Mean | Largest bias | Labels at 50% | 90% | 99% |")
    print("|---" * 8 + "|")
    for margin, confidence in ((0.05, 0.95), (0.02, 0.95), (0.1, 0.95), (0.05, 0.9), (0.05, 0.99)):
        coverage, bias, labels = exact(margin, confidence, accuracies)
        figures = f"{coverage.min():.1%} | {coverage.mean():.1%} | {abs(bias).max():.2%}"
        sizes = " | ".join(f"{labels[accuracies.searchsorted(at)]:,.0f}" for at in (0.5, 0.9, 0.99))
        print(f"| ±{margin:.0%} | {confidence:.0%} | {figures} | {sizes} |")


if __name__ == "__main__":
    typer.run(main)
