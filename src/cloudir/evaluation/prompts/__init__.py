"""The questions as a model reads them."""

from collections.abc import Mapping, Sequence
from importlib.resources import files
from string import Template

from cloudir.evaluation.examples import Example
from cloudir.models.request import Message
from cloudir.records import TASKS, Item, Task
from cloudir.settings import Settings


def templates(settings: Settings) -> dict[Task, str]:
    """The user's, or else the built-in ones."""
    return {
        task: getattr(settings.evaluation.prompts, task)
        or (files(__name__) / f"{task}.txt").read_text(encoding="utf-8").strip()
        for task in TASKS
    }


def conversation(
    prompts: Mapping[Task, str], item: Item, examples: Sequence[Example] = ()
) -> list[Message]:
    """Each example as a turn that was already answered, the nearest last, and then the item."""

    def question(text: str) -> Message:
        template = Template(prompts[item.task])
        return Message("user", template.substitute(vendor=item.vendor, input=text))

    messages = []
    for example in reversed(examples):
        messages += [question(example.input), Message("assistant", example.reference)]
    return [*messages, question(item.input)]
