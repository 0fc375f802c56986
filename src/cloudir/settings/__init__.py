"""Settings: the built-in defaults, overridden by `$CLOUDIR_HOME/cloudir.toml`."""

import json
import os
import tomllib
from collections.abc import Collection, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError, model_validator

from cloudir.errors import BadInputError
from cloudir.settings.evaluation import EvaluationSettings, ScoringSettings
from cloudir.settings.labelling import AnnotationSettings, LabellingSettings
from cloudir.settings.models import BASELINES, BUILT_IN_MODELS, ModelSettings
from cloudir.settings.operations import AlertSettings, OperationsSettings
from cloudir.settings.section import Name, Section, explain, heading, unknown_name, web_address
from cloudir.settings.sources import BUILT_IN_SOURCES, CrawlSettings, SourceSettings

FILE_NAME = "cloudir.toml"


class Settings(Section):
    home: Path
    mirror: str | None
    sources: dict[Name, SourceSettings]
    models: dict[Name, ModelSettings]
    crawl: CrawlSettings = CrawlSettings()
    labelling: LabellingSettings = LabellingSettings()
    evaluation: EvaluationSettings = EvaluationSettings()
    annotation: AnnotationSettings = AnnotationSettings()
    operations: OperationsSettings = OperationsSettings()
    scoring: ScoringSettings = ScoringSettings()
    alerts: AlertSettings = AlertSettings()

    @model_validator(mode="after")
    def _names_known_models(self) -> Self:
        named = {
            "labelling.labeller": self.labelling.labeller,
            "scoring.judge": self.scoring.judge,
        }
        for place, name in named.items():
            if name and name not in self.models:
                raise ValueError(f"{place}: {unknown_name('model', name, self.models)[:-1]}")
        return self

    @model_validator(mode="after")
    def _tells_servers_apart(self) -> Self:
        if clash := _shared_answers(self.chosen_models()):
            raise ValueError(clash)
        return self

    @property
    def backup_folder(self) -> Path:
        return self.home / self.operations.backup_folder.expanduser()

    def with_models(self, models: dict[str, ModelSettings]) -> Self:
        return self.model_copy(update={"models": self.models | models})

    def with_scoring(self, **changes: str) -> Self:
        return self.model_copy(update={"scoring": self.scoring.model_copy(update=changes)})

    def chosen_sources(self, names: Sequence[str] | None = None) -> dict[str, SourceSettings]:
        """The named sources or, with no names, the enabled ones."""
        check_names("source", names or (), self.sources)
        enabled = [name for name, source in self.sources.items() if source.enabled]
        return {name: self.sources[name] for name in names or enabled}

    def chosen_models(self, names: Sequence[str] | None = None) -> dict[str, ModelSettings]:
        """The named models or, with no names, the enabled ones."""
        check_names("model", names or (), self.models)
        enabled = [name for name, model in self.models.items() if model.enabled]
        chosen = {name: self.models[name] for name in names or enabled}
        if names and (clash := _shared_answers(chosen)):  # a name may be of one that is off
            raise BadInputError(f"{clash}.")
        return chosen

    def may_read(self, model: str, source: str, private: bool) -> bool:
        """A private source's text goes to weights that we load, and to the models that it names."""
        return not private or self.models[model].is_local or model in self._readers(source)

    def why_withheld(self, model: str, source: str) -> str:
        names = json.dumps([*self._readers(source), model])
        return (
            f"{model} was not shown the private source {source}, since a server may pass text on, "
            f"even one on this machine. To allow it, write allow_models = {names} under "
            f"{heading('sources', source)}."
        )

    def _readers(self, source: str) -> tuple[str, ...]:
        return self.sources[source].allow_models if source in self.sources else ()


def _shared_answers(models: dict[str, ModelSettings]) -> str | None:
    for (first, one), (second, other) in combinations(models.items(), 2):
        if one.identity == other.identity and one.server != other.server:
            return (
                f"models.{first} and models.{second} ask different servers for {one.model}, "
                f'and would be shown with the same answers. Add version = "{second}" under '
                f'[models."{second}"] or, if the view costs lists only {second}, '
                f'version = "{first}" under [models."{first}"]'
            )
    return None


def check_names(what: str, names: Sequence[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise BadInputError(unknown_name(what, name, known))


def home_folder() -> Path:
    home = Path(os.environ.get("CLOUDIR_HOME") or "~/.cloudir").expanduser().absolute()
    if home.exists() and not home.is_dir():
        raise BadInputError(f"CLOUDIR_HOME is {home}, which is a file. Set it to a folder.")
    return home


def load_settings(home: Path | None = None) -> Settings:
    home = home or home_folder()
    path = home / FILE_NAME
    written = _read(path)
    for name, variable in (("home", "CLOUDIR_HOME"), ("mirror", "CLOUDIR_MIRROR")):
        if name in written:
            raise BadInputError(f"{path}: {name} is not set here. Set the variable {variable}.")
    # Only an entry in the file turns a built-in model on, so that nothing spends by surprise.
    models = {
        name: entry | {"enabled": name in BASELINES} for name, entry in BUILT_IN_MODELS.items()
    }
    entries = {
        "sources": _overlay(BUILT_IN_SOURCES, written.get("sources", {})),
        "models": _overlay(models, written.get("models", {})),
    }
    try:
        return Settings.model_validate(written | entries | {"home": home, "mirror": _mirror()})
    except ValidationError as error:
        raise BadInputError(explain(path, error)) from None


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except UnicodeDecodeError:
        raise BadInputError(
            f"{path} is not UTF-8, which TOML requires. Save it as UTF-8."
        ) from None
    except tomllib.TOMLDecodeError as error:
        raise BadInputError(f"{path} is not valid TOML: {error}. Correct that line.") from None


def _overlay(built_in: dict[str, dict[str, Any]], written: object) -> object:
    """Merge the file's entries into the built-in ones. Pydantic later reports any non-table."""
    if not isinstance(written, dict):
        return written
    return built_in | {
        name: built_in.get(name, {}) | {"enabled": True} | entry
        if isinstance(entry, dict)
        else entry
        for name, entry in written.items()
    }


def _mirror() -> str | None:
    address = os.environ.get("CLOUDIR_MIRROR")
    try:
        return web_address(address) if address else None
    except ValueError as error:
        raise BadInputError(f"CLOUDIR_MIRROR: {error}.") from None
