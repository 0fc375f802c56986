"""How far a scorer agrees with people on which answers are correct."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Agreement:
    """The answers that both the scorer and a person read, by who accepted them."""

    both_accept: int = 0
    scorer_accepts: int = 0
    person_accepts: int = 0
    both_reject: int = 0

    @property
    def checked(self) -> int:
        return self.both_accept + self.scorer_accepts + self.person_accepts + self.both_reject

    @property
    def share(self) -> float | None:
        return (self.both_accept + self.both_reject) / self.checked if self.checked else None

    @property
    def kappa(self) -> float | None:
        """Cohen's, which is undefined when both always give the same one verdict."""
        both, scorer = self.both_accept, self.scorer_accepts
        person, neither = self.person_accepts, self.both_reject
        denominator = (both + scorer) * (scorer + neither) + (both + person) * (person + neither)
        return 2 * (both * neither - scorer * person) / denominator if denominator else None
