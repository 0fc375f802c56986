"""A model that is named by its address on the command line, and has no entry in the settings."""

import asyncio
import json
import os
import re
from contextlib import suppress
from difflib import get_close_matches
from urllib.parse import urlsplit

from pydantic import ValidationError

from cloudir.errors import BadInputError
from cloudir.models.request import ModelError, configuration
from cloudir.records import Mode
from cloudir.settings import Settings
from cloudir.settings.models import ModelSettings
from cloudir.settings.section import heading
from cloudir.store.live import Store

_SECONDS_TO_LIST, _NAMES_SHOWN, _CONCURRENCY = 5, 20, 16
_GIVE_A_KEY = "Put its key in a variable, and name that with --api-key-env"


def endpoint(base_url: str, model: str, key_env: str | None, mode: Mode | None) -> ModelSettings:
    """Its address is its version, so no other server's answers are ever taken for its own."""
    given = {"backend": "openai", "base_url": base_url, "model": model, "api_key_env": key_env}
    try:
        entry = ModelSettings.model_validate(given)
    except ValidationError as error:
        mistake = error.errors()[0]
        option = "--api-key-env" if "api_key_env" in mistake["loc"] else "--base-url"
        raise BadInputError(f"{option}: {mistake['msg'].removeprefix('Value error, ')}.") from None
    if key_env and not os.environ.get(key_env, "").strip():
        raise BadInputError("--api-key-env names a variable that is not set. Put the key in it.")
    address = urlsplit(entry.base_url or "")
    version = address._replace(netloc=address.netloc.rpartition("@")[2]).geturl()
    own = {"version": version, "modes": (mode or "zero-shot",), "concurrency": _CONCURRENCY}
    return entry.model_copy(update=own)


def name_on_boards(settings: Settings, model: ModelSettings) -> str:
    """The model's own name or, if that is another's or may read a private source, a longer one."""
    store, own = Store(settings.home), configuration(model)
    taken = {
        *settings.models,
        *(n for each in settings.sources.values() for n in each.allow_models),
    }
    if store.live_path.exists():
        taken.update(store.values("questions.names_of_others", configuration=own))
    with_host = f"{model.model}-{urlsplit(model.version).netloc}"
    names = (
        re.sub(r"[^A-Za-z0-9._]+", "-", name).strip("-._")
        for name in (model.model, with_host, f"{with_host}-{own[:6]}", f"{with_host}-{own}")
    )
    return next(name for name in names if name and name not in taken)


def as_entry(name: str, model: ModelSettings) -> str:
    """The lines of the settings under which it keeps its answers."""
    values = model.model_dump(include={"backend", "model", "version", "api_key_env"})
    values["base_url"] = model.version
    lines = [f"{key} = {json.dumps(value)}" for key, value in values.items() if value]
    return "\n".join([heading("models", name), *lines])


def check_endpoint(model: ModelSettings) -> None:
    """By the server's list of models, which is free. If it has none, the first question tells."""
    from cloudir.models.backends.openai.connection import list_models  # the SDK is slow to import
    from cloudir.models.backends.openai.refusals import CallError

    try:
        names = asyncio.run(list_models(model, _SECONDS_TO_LIST))
    except ModelError as error:
        raise BadInputError(f"{model.version}: {error}") from None
    except CallError as failure:
        if failure.cause.about == "network" or failure.status == 401:
            reason = failure.explain(model.model, model).replace("base_url", "--base-url")
            raise BadInputError(reason.replace("Set api_key_env", _GIVE_A_KEY)) from None
        if not failure.status:
            raise BadInputError(
                f"{model.version} gave no reply in {_SECONDS_TO_LIST} seconds. Check --base-url."
            ) from None
        names = []
    if not names:
        address = urlsplit(model.version)
        usual = address._replace(path=f"{address.path.partition('/v1')[0]}/v1").geturl()
        there = model.model_copy(update={"base_url": usual})
        with suppress(CallError):
            if usual != model.version and asyncio.run(list_models(there, _SECONDS_TO_LIST)):
                raise BadInputError(f"{model.version} lists no models. Give --base-url {usual}")
    # Google lists models/NAME, and Ollama NAME:latest.
    elif not {model.model, f"models/{model.model}", f"{model.model}:latest"} & {*names}:
        nearest = get_close_matches(model.model, names, _NAMES_SHOWN, cutoff=0)
        more = f", and {len(names) - len(nearest):,} more" * (len(names) > len(nearest))
        raise BadInputError(
            f"{model.version} has no model named {model.model!r}. It has {', '.join(nearest)}"
            f"{more}. To ask for a name that it does not list, give that an entry in the settings."
        )
