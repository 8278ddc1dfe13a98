"""One entity's share of right pairs, from a simple random sample of its mentions: a U-statistic (Hoeffding, 1948)."""

from collections import Counter
from math import comb

from ....domain.inference_graphs import NONE, Verdict


class Purity:
    """The mentions of one entity that have been placed so far."""

    def __init__(self, unsure_as: Verdict = Verdict.UNSURE) -> None:
        """An unsure mention that counts as correct joins the largest group; as incorrect, it is a group by itself."""
        self.groups: dict[int, int] = {}
        self.sure = 0
        self._unsure_as = unsure_as
        self._pairs_within = self._trios_within = self._largest = self._joining = 0
        self._sizes: Counter[int] = Counter()

    def place(self, mention: int, group: int) -> None:
        if mention in self.groups:
            return
        self.groups[mention] = group
        if group != NONE:
            self.sure += 1
            self._pairs_within += self._sizes[group]
            self._trios_within += comb(self._sizes[group], 2)
            self._sizes[group] += 1
            self._largest = max(self._largest, self._sizes[group])
        elif self._unsure_as != Verdict.UNSURE:
            self.sure += 1
            self._joining += self._unsure_as == Verdict.CORRECT

    @property
    def right(self) -> int:
        """Pairs within one group."""
        return self._pairs_within + comb(self._largest + self._joining, 2) - comb(self._largest, 2)

    @property
    def _trios(self) -> int:
        return self._trios_within + comb(self._largest + self._joining, 3) - comb(self._largest, 3)

    @property
    def pairs(self) -> int:
        return comb(len(self.groups), 2)

    @property
    def judged(self) -> int:
        """Pairs of which neither mention left people unsure."""
        return comb(self.sure, 2)

    def spread(self) -> float:
        """Estimates ζ₂ − ζ₁, a pair's variance less its covariance with a pair that overlaps it. Needs 3 mentions."""
        return self.right / self.judged - self._trios / comb(self.sure, 3)

    def overlap(self) -> float:
        """Estimates ζ₁, the covariance of two pairs that share a mention. Needs 4 mentions."""
        apart = (self.right**2 - self.right - 6 * self._trios) / (self.judged * comb(self.sure - 2, 2))
        return self._trios / comb(self.sure, 3) - apart

    def factors(self, size: int) -> tuple[float, float]:
        """What `spread` and `overlap` are multiplied by in the variance, if the entity has `size` mentions in all."""
        taken, size = self.sure, round(size * self.sure / len(self.groups))
        same = 1 / comb(taken, 2) - 1 / comb(size, 2)
        return same, same + 2 * (taken - 2) / comb(taken, 2) - 2 * (size - 2) / comb(size, 2)
