"""The modes evidence and agent: what a model is told of an incident beside its symptoms."""

import re
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from importlib.resources import files
from string import Template
from threading import Lock
from typing import Self

from pydantic import BaseModel, ConfigDict, PositiveInt

from cloudir.evaluation.past_cases import MOST_FOUND, Shelf
from cloudir.models.request import BYTES_PER_TOKEN, Briefing, Message, Transcript, Turn
from cloudir.records import TOPICS, Finding, Item, Task, text_hash
from cloudir.settings.evaluation import STEPS

# Marks of Markdown, numbers of a list and quotes may stand around the word.
_STEP = re.compile(r"[\W\d_]*(look|search)[*_`\s]*:(.*)", re.IGNORECASE)
_MARKS = " \t*_`~\"'“”‘’<>[].!"
_LONGEST_PART = 600  # bytes of a past case's input, and of its reference


class Rules(BaseModel):
    """An agent's steps, and the wording that `prompts/investigation.toml` shows."""

    model_config = ConfigDict(frozen=True)

    steps: PositiveInt
    evidence: str
    agent: str
    none_recorded: str
    no_more: str
    unknown_topic: str
    past_case: str
    nothing_found: str
    steps_left: str
    last_step: str
    no_steps: str

    @classmethod
    def built_in(cls, steps: int = STEPS) -> Self:
        path = files("cloudir.evaluation.prompts") / "investigation.toml"
        return cls(steps=steps, **tomllib.loads(path.read_text(encoding="utf-8")))

    def with_evidence(self, item: Item, findings: Sequence[Finding]) -> Item:
        listed = "\n".join(f"- {each.topic}: {each.text}" for each in findings)
        return replace(item, input=_fill(self.evidence, input=item.input, findings=listed))


def briefing(task: Task, text: str, steps: int | None = None) -> Briefing:
    """Its context is made as an item's is, in the view `internal.benchmark_items`."""
    return Briefing(text, text_hash(f"{task}/{text_hash(text)}"), steps)


def step_in(reply: str) -> tuple[str, str] | None:
    """The step that a reply's last line asks for, and its argument. None if it is an answer."""
    lines = [line for line in reply.splitlines() if any(map(str.isalnum, line))]
    if found := _STEP.match(lines[-1]) if lines else None:
        return found[1].lower(), found[2].strip(_MARKS)
    return None


@dataclass(frozen=True)
class Investigation:
    """What an agent can find out about an item. With no shelf it has no steps."""

    item: Item
    rules: Rules
    findings: tuple[Finding, ...] = ()
    shelf: Shelf | None = None

    @property
    def most_turns(self) -> int:
        """Its steps, one more that is refused, and its answer."""
        return self.rules.steps + 2

    @property
    def longest_reply(self) -> int:
        """In tokens. A past case is its two parts and a few words."""
        found = [len(each.text.encode()) for each in self.findings]
        return (max(*found, MOST_FOUND * (2 * _LONGEST_PART + 100)) + 100) // BYTES_PER_TOKEN

    def opening(self, question: str) -> str:
        return _fill(self.rules.agent, question=question, steps=self.rules.steps)

    def reply_to(self, messages: Sequence[Message]) -> str | None:
        said = [step_in(each.content) for each in messages if each.role == "assistant"]
        *earlier, last = said
        if not last or len(said) >= self.most_turns:
            return None
        result = self._result([Turn(*each) for each in earlier if each], *last)
        if (left := self.rules.steps - len(said)) < 0:
            return result
        note = _fill(self.rules.steps_left, steps=left) if left else self.rules.last_step
        return f"{result}\n\n{note}"

    def take(self, turns: list[Turn], step: str, argument: str) -> str:
        """For those who call the steps as functions. Of the steps too many, one is noted."""
        result = self._result(turns, step, argument)
        if len(turns) <= self.rules.steps:
            turns.append(Turn(step, argument, result))
        return result

    def transcript(self, turns: Sequence[Turn]) -> Transcript:
        steps = [f"{t.step.upper()}: {t.argument}\n{t.result}" for t in turns if t.result]
        told = "\n\n".join([self.item.input, *steps])
        return Transcript(tuple(turns), briefing(self.item.task, told, self.rules.steps))

    def open(
        self, messages: Sequence[Message]
    ) -> tuple["Case", Callable[[str], Transcript | None]]:
        turns, lock = list[Turn](), Lock()

        def take(step: str, argument: object) -> str:
            with lock:  # a framework may call its tools side by side
                return self.take(turns, step, str(argument))

        def close(answer: str) -> Transcript | None:
            return self.transcript([*turns, Turn("answer", answer)]) if self.shelf else None

        item, prompt = self.item, [dict(vars(each)) for each in messages]
        steps = self.rules.steps if self.shelf else 0
        return Case(item.input, item.task, item.vendor, prompt, steps, take), close

    def _result(self, earlier: Sequence[Turn], step: str, argument: str) -> str:
        if not self.shelf or len(earlier) >= self.rules.steps:
            return self.rules.no_steps
        if step == "search":
            found = self.shelf.nearest(argument, self.item)
            return "\n\n".join(map(self._past_case, found)) or self.rules.nothing_found
        if (topic := _topic(argument)) not in TOPICS:
            return _fill(self.rules.unknown_topic)
        texts = [each.text for each in self.findings if each.topic == topic]
        seen = sum(each.step == "look" and _topic(each.argument) == topic for each in earlier)
        if seen < len(texts):
            return texts[seen]
        return _fill(self.rules.no_more if texts else self.rules.none_recorded, topic=topic)

    def _past_case(self, case: Item) -> str:
        told = {"input": _shortened(case.input), "reference": _shortened(case.reference)}
        task = case.task.replace("_", " ").capitalize()
        return _fill(self.rules.past_case, vendor=case.vendor, task=task, **told)


@dataclass(frozen=True)
class Case:
    """What a user's function is given. `messages` is the task's prompt, as a chat model gets it."""

    input: str
    task: Task
    vendor: str
    messages: list[dict[str, str]]
    steps: int
    _take: Callable[[str, object], str] = field(repr=False)

    def look(self, topic: str) -> str:
        """The next finding under changes, alerts, metrics, logs, dependencies or attempts."""
        return self._take("look", topic)

    def search(self, words: str) -> str:
        """The earlier incidents that best fit the words, with their answers."""
        return self._take("search", words)


def _topic(argument: str) -> str:
    return argument.strip(_MARKS).lower()


def _shortened(text: str) -> str:
    kept = text.encode()[:_LONGEST_PART].decode(errors="ignore")
    return text if kept == text else f"{kept}…"


def _fill(template: str, **values: object) -> str:
    return Template(template).safe_substitute(values, topics=", ".join(TOPICS))
