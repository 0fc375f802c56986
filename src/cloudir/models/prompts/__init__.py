"""The questions as a model reads them."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from string import Template

from cloudir.models.exchange import Message
from cloudir.records import Item, Task


@cache
def template(task: Task) -> str:
    return (files(__name__) / f"{task}.txt").read_text(encoding="utf-8").strip()


def conversation(item: Item, examples: Sequence[Item]) -> tuple[Message, ...]:
    """Each example as a turn that was already answered, the nearest last, and then the item."""
    messages = []
    for example in reversed(examples):
        messages += [_question(example), Message("assistant", example.reference)]
    return (*messages, _question(item))


def _question(item: Item) -> Message:
    text = Template(template(item.task)).substitute(vendor=item.vendor, input=item.input)
    return Message("user", text)
