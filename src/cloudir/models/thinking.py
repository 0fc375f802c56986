"""Turn what a model generated into an answer: thinking set apart, the rest capped and weighed."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from cloudir.models.request import Answer, Outcome

_OPENS = re.compile(r"\s*(?:<(?:think|thinking|thought)>|\[THINK\])")
_CLOSES = re.compile(r"</(?:think|thinking|thought)>|\[/THINK\]")
# Servers give -9999 to a token whose probability they did not compute. It is known only to be
# unlikely, and must neither pass for likely nor drown the other tokens.
_MARKER, _UNLIKELY = -9999.0, -10.0
# More than English takes, so that an answer within the cap is not cut.
_LONGEST_TOKEN = 6


@dataclass(frozen=True)
class Generation:
    """`tokens` and their `logprobs` may cover the thinking too, or be empty."""

    text: str
    was_cut: bool = False
    thinking: str = ""
    tokens: Sequence[str] = ()
    logprobs: Sequence[float] = ()


def answer_of(generation: Generation, max_tokens: int, opens_thinking: bool = False) -> Answer:
    """`opens_thinking`: the chat template may have written the opening tag for the model."""
    thinking, text = _separate(generation, opens_thinking)
    span = _answer_span(generation.tokens, text, has_thinking=bool(thinking))
    tokens, logprobs = generation.tokens[span], generation.logprobs[span]
    # Thinking and answer share one limit on the server, so the answer's own is held here.
    if tokens:
        room = len("".join(tokens[:max_tokens]).lstrip()) if len(tokens) > max_tokens else len(text)
    else:
        room = max_tokens * _LONGEST_TOKEN
    outcome: Outcome = (
        "cut_off" if generation.was_cut or len(text) > room else "ok" if text else "empty"
    )
    logprobs = logprobs[:max_tokens]
    known = [each for each in logprobs if each > _MARKER]
    unlikely = len(logprobs) - len(known)
    confidence = (sum(known) + unlikely * _UNLIKELY) / len(logprobs) if logprobs else None
    return Answer(text[:room].rstrip(), confidence, outcome, unlikely, thinking)


def answer_from_elsewhere(whole: str, max_tokens: int) -> Answer:
    """Its writer was not held to the cap and may conclude last, so a cut takes out the middle."""
    answer = answer_of(Generation(whole), max_tokens)
    if answer.outcome != "cut_off":
        return answer
    text, half = _separate(Generation(whole), False)[1], max_tokens * _LONGEST_TOKEN // 2
    return replace(answer, text=f"{text[: half - 3]} … {text[-half:]}")


def _separate(generation: Generation, opens_thinking: bool) -> tuple[str, str]:
    text = generation.text
    *thoughts, rest = _CLOSES.split(text)
    untagged = opens_thinking and generation.was_cut and not (thoughts or generation.thinking)
    if untagged or _OPENS.match(rest):
        thoughts, rest = [*thoughts, rest], ""
    parts = (_OPENS.sub("", part).strip() for part in [generation.thinking, *thoughts])
    return "\n".join(filter(None, parts)), rest.strip()


def _answer_span(tokens: Sequence[str], text: str, has_thinking: bool) -> slice:
    """Which tokens spell the answer; none when that cannot be told."""
    if not text or not tokens:
        return slice(0)
    spelled = "".join(tokens)
    if closings := list(_CLOSES.finditer(spelled)):
        start = len(spelled) - len(spelled[closings[-1].end() :].lstrip())
    else:
        start = spelled.rfind(text) if has_thinking else 0
    if start < 0:
        return slice(0)
    # Some servers list the token that ends the turn, such as <|im_end|>.
    last = tokens[-1]
    ends_turn = not last or (last.startswith("<") and not text.endswith(last))
    first = bisect_right(list(accumulate(map(len, tokens))), start) if start else 0
    return slice(first, len(tokens) - ends_turn)
