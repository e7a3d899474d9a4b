from dataclasses import dataclass


@dataclass(frozen=True)
class Measurement:
    """One result of a benchmark."""

    name: str
    value: float
    target: float | None = None
    # Whether `target` is an upper bound. Otherwise it is a lower bound.
    lower_is_better: bool = False
    note: str = ""

    @property
    def meets_target(self) -> bool | None:
        if self.target is None:
            return None
        if self.lower_is_better:
            return bool(self.value <= self.target)
        return bool(self.value >= self.target)
