"""All that turns items into requests, so that a release asks the same later and elsewhere."""

from dataclasses import replace
from typing import Any, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict

from cloudir.evaluation import baselines
from cloudir.evaluation.examples import Example, Examples
from cloudir.evaluation.investigation import Rules
from cloudir.evaluation.prompts import templates
from cloudir.evaluation.selection import read_benchmark
from cloudir.models.request import Sampling
from cloudir.records import LIVE, Task
from cloudir.settings import Settings
from cloudir.settings.models import ModelSettings
from cloudir.store.live import Store
from cloudir.store.session import Session

_FROZEN = (
    *("prompts", "encoder", "only_older_examples", "leave_one_out", "steps"),
    *("bertscore_model", "bertscore_layer"),
)


class PromptConfig(BaseModel):
    """A release stores this as JSON. For the current data, the last three are worked out anew."""

    model_config = ConfigDict(frozen=True)

    prompts: dict[Task, str]
    sampling: Sampling
    constant: dict[Task, tuple[str, ...]]
    leave_one_out: tuple[str, ...]
    # A release from before 0.4.0 froze none of this.
    investigation: Rules = Rules.built_in()
    ended: dict[str, AwareDatetime] = {}
    copies: dict[str, tuple[str, ...]] = {}
    examples: dict[str, tuple[str, ...]] = {}
    example_texts: dict[str, Example] = {}

    def of_model(self, model: ModelSettings) -> Self:
        """With the model's own prompts and number of answers."""
        answers = None if model.backend == "python" else model.answers  # a function gives one
        samples = answers or self.sampling.samples
        prompts = self.prompts | model.prompts.model_dump(exclude_none=True)
        sampling = replace(self.sampling, samples=samples)
        return self.model_copy(update={"prompts": prompts, "sampling": sampling})

    def examples_of(self, item_id: str) -> tuple[Example, ...]:
        return tuple(self.example_texts[key] for key in self.examples.get(item_id, ()))


def prompt_config_of(settings: Settings, session: Session, release: str) -> PromptConfig:
    if release != LIVE:
        return PromptConfig.model_validate_json(
            session.values("questions.asking", release=release)[0]
        )
    ends = {row["item_id"]: row["ended_at"] for row in session.rows("questions.ends")}
    return live_config(settings).model_copy(update={"ended": ends})


def frozen_settings(settings: Settings) -> list[str]:
    """The settings that the user has changed, and of which a release has its own."""
    changed = settings.evaluation.model_dump(exclude_defaults=True)
    changed |= settings.scoring.model_dump(exclude_defaults=True)
    return [name for name in _FROZEN if name in changed]


def live_config(settings: Settings) -> PromptConfig:
    return PromptConfig(
        prompts=templates(settings),
        sampling=Sampling(),
        constant=baselines.CONSTANT,
        leave_one_out=settings.evaluation.leave_one_out,
        investigation=Rules.built_in(settings.evaluation.steps),
    )


def freeze(settings: Settings, store: Store) -> dict[str, Any]:
    """The config of the public items that are final, with the examples that they have today."""
    with store.transaction() as session:
        benchmark, config = read_benchmark(session, LIVE), prompt_config_of(settings, session, LIVE)
    items = [i for i in benchmark.items if not i.private and i.item_id not in benchmark.provisional]
    chooser = Examples(store, settings.evaluation, benchmark)
    examples = chooser.of(items)
    chooser.save()
    frozen = {
        "leave_one_out": tuple(sorted({*config.leave_one_out} & {i.source for i in items})),
        "ended": {i.item_id: config.ended[i.item_id] for i in items if i.item_id in config.ended},
        "copies": {item.item_id: baselines.copies(item.input) for item in items},
        "examples": {key: tuple(map(_key, chosen)) for key, chosen in examples.items()},
        "example_texts": {_key(each): each for chosen in examples.values() for each in chosen},
    }
    return config.model_copy(update=frozen).model_dump(mode="json")


def _key(example: Example) -> str:
    return f"{example.example_id}/{example.version}"
