"""Give room to a model that turns out to think, though its settings do not say so."""

import logging
import re
from collections.abc import Sequence

from cloudir.models.request import Answer, Usage
from cloudir.settings.models import ModelSettings

_log = logging.getLogger(__name__)
_LEAST, _FIRST, _MOST = 256, 4096, 16_384
# Where the chat template writes the opening tag, thinking that is cut off has no mark but its tone.
_MUSING = re.compile(
    r"(?:Okay|Alright|Hmm+)[,.] |Thinking Process|The user (?:is asking|asks|wants|says)\b"
    r"|We need to (?:answer|respond|figure|produce|infer|guess|think)\b"
)


class Room:
    """Tokens for thinking. They are no part of a request's key, so earlier answers stay bought.

    `tokens` is what an earlier run found. A model with `thinking_tokens` keeps to those.
    """

    def __init__(self, name: str, model: ModelSettings, tokens: int = 0) -> None:
        self._name, self._model = name, model
        half_the_context = (model.context_length or 2 * _MOST) // 2
        self._most = 0 if model.thinking_tokens else min(_MOST, half_the_context)
        self.tokens = min(tokens, self._most)

    @property
    def model(self) -> ModelSettings:
        """For sending and pricing. It has another identity, and so must key nothing."""
        update = {"thinking_tokens": self.tokens}
        return self._model.model_copy(update=update) if self.tokens else self._model

    def grow(self, had: int, answers: Sequence[Answer], usage: Usage | None) -> bool:
        """Whether to ask again, as these answers `had` too little room and there is now more."""
        if had:
            is_short = all(each.outcome == "cut_off" and not each.text for each in answers)
        else:
            thinks = bool(usage and usage.thinking_tokens) or any(a.thinking for a in answers)
            crowded_out = sum(_was_crowded_out(each, thinks) for each in answers)
            # A tone is weak evidence: one sample in ten may open so by chance.
            is_short = crowded_out > (0 if thinks else len(answers) // 2)
        if is_short and self.tokens <= had < self._most:
            self.tokens = min(self._most, max(_FIRST, 4 * had))
            _log.info("%s thinks, and is given %s tokens for that", self._name, f"{self.tokens:,}")
        return is_short and self.tokens > had

    def shrink(self, had: int) -> bool:
        """Whether to ask again, as the server refused the room that a call `had`."""
        if had > _LEAST:
            self._most = min(self._most, had // 2)
            self.tokens = min(self.tokens, self._most)
        return self.tokens < had


def _was_crowded_out(answer: Answer, thinks: bool) -> bool:
    if answer.outcome == "cut_off":
        return thinks or not answer.text or bool(_MUSING.match(answer.text))
    return thinks and answer.outcome == "empty"  # some servers call that an ordinary end
