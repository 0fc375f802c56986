"""How far a judge model can be trusted."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Judge:
    """Counts of the answers that a person judged too, by who called them correct."""

    name: str
    both_accept: int
    judge_accepts: int
    person_accepts: int
    both_reject: int

    @property
    def checked(self) -> int:
        return self.both_accept + self.judge_accepts + self.person_accepts + self.both_reject

    @property
    def agreement(self) -> float | None:
        return (self.both_accept + self.both_reject) / self.checked if self.checked else None

    @property
    def kappa(self) -> float | None:
        """Cohen's, which is undefined when both always give the same one verdict."""
        both, judge = self.both_accept, self.judge_accepts
        person, neither = self.person_accepts, self.both_reject
        room = (both + judge) * (judge + neither) + (both + person) * (person + neither)
        return 2 * (both * neither - judge * person) / room if room else None
