"""Turn what a model generated into an answer: thinking set apart, the rest capped and weighed."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from cloudir.models.request import Answer, Outcome

_TAG = r"(?:\w+:)?(?:think(?:ing)?|thoughts?|reasoning)"
# What opens and what closes thinking, in each family of models. A server may have removed the
# special tokens, which leaves gpt-oss's channels as words that run into the text.
_MARKS = (
    (rf"<{_TAG}>", rf"</{_TAG}>"),
    (r"\[THINK\]", r"\[/THINK\]"),
    ("◁think▷", "◁/think▷"),
    (r"<\|(?:begin_of_thought|START_THINKING)\|>", r"<\|(?:end_of_thought|END_THINKING)\|>"),
    (r"<\|channel>thought", r"<channel\|>"),
    (r"^Here are my reasoning steps:", r"\[BEGIN FINAL RESPONSE\]"),
    (
        r"(?:<\|start\|>assistant)?<\|channel\|>(?:analysis|commentary)(?:<\|message\|>)?",
        r"(?:<\|end\|>\s*)?(?:<\|start\|>assistant)?<\|channel\|>final[^{]{0,30}?<\|message\|>",
    ),
    (r"(?-i:^analysis(?=[A-Z]))", r"(?-i:assistantfinal|^final(?=[A-Z]))"),
)
_OPENS, _CLOSES = (re.compile("|".join(marks), re.I) for marks in zip(*_MARKS, strict=True))
# What a model that thinks puts around its answer.
_WRAPPING = re.compile(
    r"^\s*(?:<(?:answer|response)>|<\|(?:begin_of_solution|START_RESPONSE)\|>)"
    r"|(?:</(?:answer|response)>|<\|\w+\|>|<turn\|>|\[END FINAL RESPONSE\])+$"
)
# A call that a server with no parser for the model has left in the text.
_TOOL_CALL = re.compile(
    r"<\|?(?:\w+:)?(?:tool|function).calls?[\w|]*>|<\uff5ctool|<function=|\[TOOL_CALLS\]"
    r"|<\|(?:python_tag|call)\|>|(?:commentary|analysis|assistant) to=\w"
)
# Servers give -9999 to a token whose probability they did not compute. It is known only to be
# unlikely, and must neither pass for likely nor drown the other tokens.
_MARKER, _UNLIKELY = -9999.0, -10.0
# More than English takes, so that an answer within the cap is not cut.
_LONGEST_TOKEN = 6


@dataclass(frozen=True)
class Generation:
    """`tokens` and their `logprobs` may cover the thinking too, or be empty.

    A writer that `has_tools` of its own may show its calls on the way to an answer.
    """

    text: str
    was_cut: bool = False
    thinking: str = ""
    tokens: Sequence[str] = ()
    logprobs: Sequence[float] = ()
    calls_a_tool: bool = False
    has_tools: bool = False


def answer_of(generation: Generation, max_tokens: int, opens_thinking: bool = False) -> Answer:
    """`opens_thinking`: the chat template may have written the opening tag for the model."""
    thinking, text = _separate(generation, opens_thinking)
    if generation.calls_a_tool or (not generation.has_tools and _TOOL_CALL.search(text)):
        return Answer("", outcome="empty", thinking=thinking)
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
    answer = answer_of(Generation(whole, has_tools=True), max_tokens)
    if answer.outcome != "cut_off":
        return answer
    text, half = _separate(Generation(whole), False)[1], max_tokens * _LONGEST_TOKEN // 2
    return replace(answer, text=f"{text[: half - 3]} … {text[-half:]}")


def holds_more_than_an_answer(text: str) -> bool:
    """Thinking or a tool's call, for migration 021. The search is slow, and few texts need it."""
    may_have = not text.isascii() or any(sign in text for sign in ("<", "[", "final", "analysis"))
    return may_have and any(marks.search(text) for marks in (_OPENS, _CLOSES, _TOOL_CALL))


def _separate(generation: Generation, opens_thinking: bool) -> tuple[str, str]:
    *thoughts, rest = _CLOSES.split(generation.text.strip())
    untagged = opens_thinking and generation.was_cut and not (thoughts or generation.thinking)
    text, *unclosed = ("", rest) if untagged else _OPENS.split(rest)
    if rest.startswith("analysis") and not (text or generation.was_cut or _TOOL_CALL.search(rest)):
        text, unclosed = rest, []  # a name, such as analysisService
    if thoughts and not rest:  # the answer may have come first
        text, *later = _OPENS.split(thoughts[0])
        text, thoughts = (text, later + thoughts[1:]) if later else ("", thoughts)
    parts = (_OPENS.sub("", part).strip() for part in [generation.thinking, *thoughts, *unclosed])
    return "\n".join(filter(None, parts)), _WRAPPING.sub("", text.strip()).strip()


def _answer_span(tokens: Sequence[str], text: str, has_thinking: bool) -> slice:
    """Which tokens spell the answer; none when that cannot be told."""
    if not text or not tokens:
        return slice(0)
    spelled = "".join(tokens)
    if closings := list(_CLOSES.finditer(spelled)):
        after = spelled[closings[-1].end() :].lstrip()
        start = len(spelled) - len(after) + max(0, after.find(text)) if after else -1
    else:
        start = spelled.rfind(text) if has_thinking else 0
    if start < 0:
        return slice(0)
    # Some servers list the token that ends the turn, such as <|im_end|>.
    last = tokens[-1]
    ends_turn = not last or (last.startswith("<") and not text.endswith(last))
    first = bisect_right(list(accumulate(map(len, tokens))), start) if start else 0
    return slice(first, len(tokens) - ends_turn)
