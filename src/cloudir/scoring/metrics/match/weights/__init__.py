"""The numbered weights of `match`: its models, its word lists and its fitted coefficients.

Releases are scored by the file that they were made with, so a file is never changed or removed.
"""

import hashlib
import json
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from importlib.resources import files
from math import tanh

from cloudir.errors import BadInputError
from cloudir.records import Task

# None stands for an answer that claims nothing.
Features = Mapping[str, float] | None


@dataclass(frozen=True)
class Weights:
    number: int
    encoder: Mapping[str, str]
    entailment: Mapping[str, str]
    entailment_from: float
    filler: str
    kinds: Mapping[Task, Mapping[str, str]]
    coefficients: Mapping[Task, Mapping[str, float]]

    @property
    def signature(self) -> str:
        digest = hashlib.sha256(json.dumps(asdict(self), sort_keys=True).encode()).hexdigest()
        models = (f"{m['name']}@{m['revision'][:12]}" for m in (self.encoder, self.entailment))
        return "|".join(["match", f"weights:{self.number}-{digest[:8]}", *models])

    def score(self, task: Task, features: Features) -> float:
        """The logistic function of the weighted sum, from 0 to 100."""
        if features is None:
            return 0.0
        terms = {"intercept": 1.0, **features}
        total = sum(weight * terms[name] for name, weight in self.coefficients[task].items())
        return 50 * (1 + tanh(total / 2))

    def needs_entailment(self, task: Task, features: Mapping[str, float]) -> bool:
        """The costly model seldom saves an answer that all the other features reject."""
        return self.score(task, {**features, "support": 0}) >= self.entailment_from


def load_weights(number: int) -> Weights:
    file = files(__name__) / f"{number}.toml"
    if not file.is_file():
        raise BadInputError(
            f"This version has no weights {number} for match. If a release uses them, install a "
            "newer cloudir-live; otherwise correct or remove scoring.match_weights."
        )
    return Weights(number, **tomllib.loads(file.read_text(encoding="utf-8")))
