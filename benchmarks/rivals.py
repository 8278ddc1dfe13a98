"""What a certain rule saves on generated graphs of rival candidates: `python -m benchmarks.rivals`."""

import argparse
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.sets import opened


class Rivals(NamedTuple):
    candidates: tuple[int, ...]
    """A subject has one of these numbers of them."""
    filled: float
    """The share of subjects that have a correct candidate."""
    score: float
    """How many standard deviations higher that one scores."""
    free: float = 0.0
    """The share of subjects that the rule does not reach, and whose triples are all correct."""


POPULATIONS = (
    Rivals((5,), 0.8, 1.5),
    Rivals((5,), 0.72, 0.0),
    Rivals((5,), 0.3, 1.0),
    Rivals((4,), 0.75, 2.0),
    Rivals((3,), 0.83, 1.0),
    Rivals((8,), 0.55, 1.0),
    Rivals((2,), 0.88, 1.0),
    Rivals((2, 3, 4, 5, 6, 7, 8), 0.75, 1.5),
    Rivals((5,), 0.8, 1.5, free=0.07),
)
"""Several have just over a margin's worth of subjects with no correct candidate, which a short audit may not meet."""


def write_rivals(folder: Path, recipe: Rivals, seed: int = 0, subjects: int = 2000) -> None:
    random = np.random.default_rng(seed)
    triples, gold = ["id\tsubject\tpredicate\tobject\tconfidence"], ["id\tcorrect"]
    for subject in range(subjects):
        size, free = random.choice(recipe.candidates), random.random() < recipe.free
        winner = random.integers(size) if random.random() < recipe.filled else None
        for place in range(size):
            name, correct = f"{subject}.{place}", int(free or place == winner)
            score = random.normal(recipe.score * correct)
            triples.append(f"t{name}\ts{subject}\t{'visited' if free else 'bornIn'}\to{name}\t{score:.3f}")
            gold.append(f"t{name}\t{correct}")
    (folder / "triples.tsv").write_text("\n".join(triples))
    (folder / "gold_triples.tsv").write_text("\n".join(gold))
    (folder / "rules.txt").write_text("certain: bornIn(X, A) & A != B -> !bornIn(X, B)\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--margin", type=float, default=0.05)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    print("| Candidates | Filled | Score | Free | Coverage | With the rule | Without | Saving |\n" + "|---" * 8 + "|")
    for recipe in POPULATIONS:
        with tempfile.TemporaryDirectory() as folder:
            write_rivals(Path(folder), recipe, options.seed)
            with opened(Path(folder), jobs=options.jobs) as bench:
                ruled = bench.audit(options.runs, margin=options.margin)
            with opened(Path(folder), rules=False, jobs=options.jobs) as bench:
                plain = bench.audit(max(2, options.runs // 8), margin=options.margin)  # a mean needs fewer runs
        costs = f"{ruled.cost_s:,.0f} s | {plain.cost_s:,.0f} s | {plain.cost_s / ruled.cost_s:.2f}×"
        print("|", " | ".join(map(str, recipe)), f"| {ruled.scores['triples'].coverage:.1%} | {costs} |", flush=True)


if __name__ == "__main__":
    main()
