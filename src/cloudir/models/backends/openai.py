"""Any server that speaks OpenAI's Chat Completions."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import fmean
from typing import Any

import openai
from openai.types.chat.chat_completion import Choice

from cloudir.errors import CloudirError
from cloudir.models.exchange import (
    MAX_TOKENS,
    SAMPLES,
    TEMPERATURE,
    Answer,
    Reply,
    Request,
    answer_of,
)
from cloudir.records import Deliver
from cloudir.settings.models import ModelSettings


def generate(model: ModelSettings, requests: Sequence[Request], deliver: Deliver[Reply]) -> None:
    key = os.environ.get(model.api_key_env) if model.api_key_env else "none"
    if not key:
        raise CloudirError(f"It has no key. Set the variable {model.api_key_env}.")
    client = openai.OpenAI(base_url=model.base_url, api_key=key, default_headers=model.headers)
    with client, ThreadPoolExecutor(model.concurrency) as pool:
        try:
            for reply in pool.map(partial(_ask, client, model), requests):
                deliver([reply])
        except openai.APIError as error:
            raise CloudirError(
                f"{model.base_url} failed: {error.message.replace(key, '***')} Check the server "
                "and this model's settings, then run this again; the answers so far are kept."
            ) from None


def _ask(client: openai.OpenAI, model: ModelSettings, request: Request) -> Reply:
    messages: list[Any] = [vars(message) for message in request.messages]
    answers: list[Answer] = []
    while len(answers) < SAMPLES:
        completion = client.chat.completions.create(
            model=model.model,
            messages=messages,
            n=min(SAMPLES - len(answers), model.samples_per_request),
            temperature=TEMPERATURE,
            max_tokens=MAX_TOKENS,
            logprobs=True,
        )
        if not completion.choices:
            raise CloudirError(f"{model.base_url} replied without an answer. Check the server.")
        answers += map(_answer, completion.choices)
    return Reply(request.key, tuple(answers[:SAMPLES]))


def _answer(choice: Choice) -> Answer:
    if choice.message.refusal:
        return Answer("", outcome="refused")
    tokens = choice.logprobs.content if choice.logprobs else None
    confidence = fmean(token.logprob for token in tokens) if tokens else None
    return answer_of(choice.message.content or "", confidence, choice.finish_reason == "length")
