"""The fields found in one update of a report."""

from collections import defaultdict
from functools import cached_property

from cloudir.labelling.causes import Evidence
from cloudir.labelling.cues.fixes import ONGOING
from cloudir.labelling.cues.headings import Section
from cloudir.labelling.cues.stock import PAST
from cloudir.labelling.outline import Sentence, Sentences
from cloudir.labelling.roles import Roles, roles_in
from cloudir.records import Field


class Reading:
    """An update's sentences by field, and how plainly it gives its cause and its fix."""

    def __init__(self, update: Sentences, title: str) -> None:
        self.update, self.title = update, title
        self.fields: dict[Field, list[Sentence]] = defaultdict(list)
        self.cause = self.fix = Evidence.NONE
        self.length = sum(len(sentence.text) for sentence in update)

    @cached_property
    def is_write_up(self) -> bool:
        """Whether it was written afterwards, and so runs: symptom, cause, fix, plans."""
        looks_back = any(PAST.search(sentence.text) for sentence in self.update[:2])
        is_past = len(self.update) > 1 and looks_back and not ONGOING.match(self.update[0].text)
        return is_past or bool(self.under("root_cause"))

    @cached_property
    def roles(self) -> dict[Sentence, Roles]:
        return roles_in(self.update)

    @property
    def has_cause_section(self) -> bool:
        return any(sentence.section == "root_cause" for sentence in self.fields["root_cause"])

    def under(self, *sections: Section) -> list[Sentence]:
        return [sentence for sentence in self.update if sentence.section in sections]
