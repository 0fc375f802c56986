"""Run a suite from `expectations/` on rows, and add its result to the Data Docs."""

import json
import shutil
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from typing import Any

from filelock import FileLock

from cloudir.errors import CloudirError
from cloudir.store.session import Session

Row = Mapping[str, Any]


@dataclass(frozen=True)
class ExpectationResult:
    """One expectation, with its `meta`, and the rows that failed it."""

    description: str
    meta: Mapping[str, str]
    failing: Sequence[Row]


def suite_text(name: str) -> str:
    return (files("cloudir.expectations") / f"{name}.json").read_text(encoding="utf-8")


def run_suite(home: Path, name: str, rows: Sequence[Row]) -> list[ExpectationResult]:
    import great_expectations as gx  # takes seconds, so only when there is data to check
    import pandas

    warnings.filterwarnings("ignore", "Series.values returning")  # a warning from within it
    folder = home / "store" / "expectations"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        context = gx.get_context(
            project_config=_project(folder, home / "data-docs"), mode="ephemeral"
        )
        suite = gx.ExpectationSuite(**json.loads(suite_text(name)))
        asset = context.data_sources.add_pandas(name).add_dataframe_asset(name)
        batch = asset.add_batch_definition_whole_dataframe(name).get_batch(
            {"dataframe": pandas.DataFrame(rows)}
        )
        outcome = batch.validate(suite, result_format="COMPLETE")
        results = [_result(name, each, rows) for each in outcome.results]
        shutil.rmtree(folder / name, ignore_errors=True)  # the docs show a suite's last run
        _write_data_docs(context, name, outcome)
    return results


def record(
    session: Session, name: str, data_hash: str, rows: int, results: list[ExpectationResult]
) -> None:
    run = {"suite": name, "data_hash": data_hash, "checked": rows}
    session.append(
        "validations",
        [run | {"expectation": each.description, "failed": len(each.failing)} for each in results],
    )


def _result(name: str, outcome: Any, rows: Sequence[Row]) -> ExpectationResult:
    expectation = outcome.expectation_config
    failing = [rows[number] for number in outcome.result.get("unexpected_index_list", ())]
    # An expectation that raises lists no failing rows, but has not passed.
    if not outcome.success and not failing:
        raise CloudirError(f"The {name} suite could not check: {expectation.description}.")
    return ExpectationResult(expectation.description, expectation.meta, failing)


def _project(results: Path, docs: Path) -> Any:
    from great_expectations.data_context.types.base import (
        DataContextConfig,
        InMemoryStoreBackendDefaults,
    )

    def on_disk(folder: Path) -> dict[str, str]:
        return {"class_name": "TupleFilesystemStoreBackend", "base_directory": str(folder)}

    project = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(),
        progress_bars={"globally": False},
        analytics_enabled=False,
    )
    project.stores[project.validation_results_store_name]["store_backend"] = on_disk(results)
    project.data_docs_sites = {
        "docs": {
            "class_name": "SiteBuilder",
            "show_how_to_buttons": False,
            "store_backend": on_disk(docs),
            "site_index_builder": {"class_name": "DefaultSiteIndexBuilder"},
        }
    }
    return project


def _write_data_docs(context: Any, name: str, outcome: Any) -> None:
    from great_expectations.core import RunIdentifier
    from great_expectations.data_context.types.resource_identifiers import (
        ExpectationSuiteIdentifier,
        ValidationResultIdentifier,
    )

    # Only counts are shown, since a failing value may be a private id or address.
    for each in outcome.results:
        each.result = {
            key: value for key, value in each.result.items() if isinstance(value, int | float)
        }
    run = outcome.meta["run_id"] = RunIdentifier(name, datetime.now(UTC))
    key = ValidationResultIdentifier(ExpectationSuiteIdentifier(name), run, name)
    context.validation_results_store.set(key, outcome)
    context.build_data_docs(resource_identifiers=[key])
