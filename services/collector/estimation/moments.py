"""Moments of a weighted ratio of terms, kept in constant time for each term."""

IMAGINED = 0.1
"""How many wholly wrong draws, and as many wholly right ones, are added when judging the size of a surprise.

It is small so that the first real error outweighs them.
"""


class Moments:
    """Each term gives a = weight·correct and b = weight·judged. The mean is Σa/Σb, and a residual is a − mean·b.

    The residuals change with the mean, so their power sums are expanded into sums of products of a and b.
    """

    def __init__(self) -> None:
        self.weight = 0.0
        self._count = 0
        self._a = self._b = 0.0
        self._squares = (0.0, 0.0, 0.0)
        self._cubes = (0.0, 0.0, 0.0, 0.0)
        self._fourths = (0.0, 0.0, 0.0, 0.0, 0.0)
        self._swings: dict[float, tuple[float, float, float]] = {}
        """Sums of the swings' second, third and fourth powers, for each ceiling."""

    def add(self, correct: float, judged: float, swing: float, weight: float, ceiling: float = 1.0) -> None:
        """`swing` is how far `correct` moves between all of the draw being wrong and all of it being right.

        `ceiling` is the largest share of the draw that could have been right.
        """
        a, b, s = weight * correct, weight * judged, weight * swing
        aa, ab, bb, ss = a * a, a * b, b * b, s * s
        self._count += 1
        self.weight += weight
        self._a += a
        self._b += b
        two, three, four, swings = self._squares, self._cubes, self._fourths, self._swings.get(ceiling, (0, 0, 0))
        self._squares = (two[0] + aa, two[1] + ab, two[2] + bb)
        self._cubes = (three[0] + aa * a, three[1] + aa * b, three[2] + a * bb, three[3] + bb * b)
        self._fourths = (four[0] + aa * aa, four[1] + aa * ab, four[2] + aa * bb, four[3] + ab * bb, four[4] + bb * bb)
        self._swings[ceiling] = (swings[0] + ss, swings[1] + ss * s, swings[2] + ss * ss)

    def unsure(self) -> float:
        return 1 - self._b / self.weight

    def summary(self) -> tuple[float, float, float, float]:
        """The mean, variance, skew and surprise of a `Reading`."""
        total, two, three, four = self._b, self._squares, self._cubes, self._fourths
        if total <= 1e-9 * self.weight:
            return 0.5, 1.0, 0.0, 0.0
        mean = self._a / total
        observed = max(0.0, two[0] - mean * (2 * two[1] - mean * two[2]))
        third = three[0] - mean * (3 * three[1] - mean * (3 * three[2] - mean * three[3]))
        fourth = four[0] - mean * (4 * four[1] - mean * (6 * four[2] - mean * (4 * four[3] - mean * four[4])))
        down = min(1.0, max(0.0, mean))
        second, imagined = observed, IMAGINED / self._count
        for ceiling, swings in self._swings.items():
            up = max(0.0, ceiling - down)
            second += imagined * swings[0] * (up**2 + down**2)
            third += imagined * swings[1] * (up**3 - down**3)
            fourth += imagined * swings[2] * (up**4 + down**4)
        return mean, observed / total**2, third / second / total, max(0.0, fourth) / second / total**2
