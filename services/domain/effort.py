"""What an audit has cost so far, in people's time and the machine's (equation 1 of Qi et al.)."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class MachineTime:
    rollouts: int = 0
    hits: int = 0
    """Choices of a task that speculation had ready."""
    misses: int = 0
    machine_s: float = 0.0
    overlapped_s: float = 0.0
    """The part of `machine_s` spent while someone was reading, which costs no waiting."""

    def __add__(self, other: "MachineTime") -> "MachineTime":
        return MachineTime(*(getattr(self, name) + getattr(other, name) for name in self.__slots__))


@dataclass(frozen=True, slots=True)
class Effort:
    answers: int = 0
    cost_s: float = 0.0
    answered: int = 0
    conflicts: int = 0
    corrections: int = 0
    """How often answers have been withdrawn or overruled."""
    distrusted: tuple[int, ...] = ()
    """The certain rules that answers have contradicted."""
    timed: int = 0
    """The answers whose time in `cost_s` was measured. The others' is the cost model's."""
    machine: MachineTime = field(default_factory=MachineTime)
