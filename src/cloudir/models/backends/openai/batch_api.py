"""The calls and the files of OpenAI's Batch API."""

import json
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any, Self

from openai import AsyncOpenAI
from openai.types import Batch

from cloudir.models.backends.openai.bodies import BodyBuilder
from cloudir.models.backends.openai.completions import read_completion, rejection
from cloudir.models.backends.openai.connection import Connection
from cloudir.models.backends.openai.refusals import CallError
from cloudir.models.request import Reply, Request, Sampling
from cloudir.settings.models import ModelSettings

# The API takes 50,000 calls and 200 MB. Results are a hundred times larger, and are read whole.
MOST_REQUESTS, MOST_BYTES = 1000, 100_000_000
_REPLIES_IN_ONE_FILE = 50  # of the greatest size; usual ones are 200 times smaller
_ENDED = ("completed", "failed", "expired", "cancelled")
_OUR_KEY = "cloudir_key"
_READ_RETRIES = 3


@dataclass(frozen=True)
class Status:
    """A batch as its server has it. `notes` are those given to `create`.

    `codes` say why it failed as a whole.
    """

    batch_id: str
    state: str
    notes: Mapping[str, str]
    input_file: str
    output_file: str | None
    error_file: str | None
    codes: list[str]

    @classmethod
    def of(cls, batch: Batch) -> Self:
        files = batch.input_file_id, batch.output_file_id, batch.error_file_id
        errors = (batch.errors and batch.errors.data) or []
        codes = sorted({error.code for error in errors if error.code})
        return cls(batch.id, batch.status, batch.metadata or {}, *files, codes)

    @property
    def has_ended(self) -> bool:
        return self.state in _ENDED


def lines_of(request: Request, bodies: BodyBuilder) -> bytes:
    """A line for each call that the request needs. A batch cannot stream."""
    return b"".join(
        json.dumps(
            {
                "custom_id": f"{request.key}-{have}-{request.purpose}",
                "method": "POST",
                "url": "/v1/chat/completions",
                "body": {k: v for k, v in bodies.body(request, have).items() if "stream" not in k},
            }
        ).encode()
        + b"\n"
        for have in range(len(request.answers), request.sampling.samples, bodies.samples_per_call)
    )


def requests_in(file: bytes, model: ModelSettings) -> list[Request]:
    """Those of a batch's input file that are for this model, without their messages."""
    requests = {}
    for line in file.splitlines():
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            call = json.loads(line)
            key, have, *purpose = call["custom_id"].split("-", 2)
            if call["body"]["model"] == model.model:  # a request's last line has its last answers
                sampling = Sampling(int(have) + call["body"].get("n", 1))
                requests[key] = Request(key, "".join(purpose) or "zero-shot", (), sampling)
    return list(requests.values())


async def upload(model: ModelSettings, key: str, lines: bytes) -> str:
    async with _calling(model) as client:
        file = await client.files.create(file=(f"cloudir-{key}.jsonl", lines), purpose="batch")
        return file.id


async def create(model: ModelSettings, key: str, file: str, notes: Mapping[str, str]) -> str:
    """Never retried, since a call whose reply was lost may have made a batch."""
    async with _calling(model, retries=0) as client:
        batch = await client.batches.create(
            input_file_id=file,
            endpoint="/v1/chat/completions",
            completion_window="24h",
            metadata={_OUR_KEY: key} | {name: text for name, text in notes.items() if text},
        )
        return batch.id


async def listed(model: ModelSettings) -> dict[str, Status]:
    """The batches that this program made, from whichever home, by their keys."""
    async with _calling(model) as client:
        every = [Status.of(batch) async for batch in client.batches.list(limit=100)]
        return {each.notes[_OUR_KEY]: each for each in every if _OUR_KEY in each.notes}


async def find(model: ModelSettings, key: str) -> str | None:
    found = (await listed(model)).get(key)
    return found.batch_id if found else None


async def cancel(model: ModelSettings, batch_id: str) -> None:
    async with _calling(model) as client:
        await client.batches.cancel(batch_id)


async def status(model: ModelSettings, batch_id: str) -> Status:
    async with _calling(model) as client:
        return Status.of(await client.batches.retrieve(batch_id))


async def download(model: ModelSettings, file: str) -> bytes:
    async with _calling(model) as client:
        return (await client.files.content(file)).content


def read_results(
    files: Sequence[bytes],
    requests: Mapping[str, Request],
    model: ModelSettings,
    asked_without: str,
) -> Iterator[Reply | CallError]:
    """What each call gave. The lines come in any order, and the answers in the order of calls."""
    calls: dict[str, dict[int, bytes]] = defaultdict(dict)
    for line in (line for file in files for line in file.splitlines()):
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            key, have, *_ = json.loads(line.decode(errors="replace"))["custom_id"].split("-")
            calls[key][int(have)] = line
    for key, request in requests.items():
        for _, line in sorted(calls[key].items()):
            call = json.loads(line.decode(errors="replace"))
            result = _read_call(call, request, model, asked_without)
            yield result
            if isinstance(result, Reply):
                if result.is_complete:
                    break
                request = replace(request, answers=result.answers)


def _read_call(
    line: dict[str, Any], request: Request, model: ModelSettings, asked_without: str
) -> Reply | CallError:
    response = line.get("response") or {}
    code, body = response.get("status_code") or 400, response.get("body") or line.get("error")
    try:
        if code != 200:
            raise CallError.of(code, body, {})
        new, usage = read_completion(json.dumps(body).encode(), request, model.thinking_tokens > 0)
    except CallError as error:
        if outcome := replace(error, request=request, model=model).cause.outcome:
            return rejection(request, outcome)
        return error
    answers = (*request.answers, *(replace(each, asked_without=asked_without) for each in new))
    is_complete = len(answers) >= request.sampling.samples
    return Reply(request.key, request.purpose, answers, usage, is_complete)


@asynccontextmanager
async def _calling(
    model: ModelSettings, retries: int = _READ_RETRIES
) -> AsyncIterator[AsyncOpenAI]:
    async with (
        aclosing(Connection(model, _REPLIES_IN_ONE_FILE)) as connection,
        connection.calling() as client,
    ):
        try:
            yield client.with_options(max_retries=retries)
        except (AttributeError, TypeError, ValueError):  # the SDK does not check what it is given
            raise CallError(200, "") from None
