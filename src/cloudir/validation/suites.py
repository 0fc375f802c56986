"""Run a suite from `expectations/` on a frame."""

import json
import warnings
from collections import defaultdict
from importlib.resources import files

import polars as pl

from cloudir.errors import CloudirError


def suite_text(name: str) -> str:
    return (files("cloudir.expectations") / f"{name}.json").read_text(encoding="utf-8")


def failing_rows(name: str, frame: pl.DataFrame) -> dict[int, list[str]]:
    """The descriptions of the expectations that each failing row misses, by row number."""
    import great_expectations as gx  # takes seconds, which a quiet night need not pay

    warnings.filterwarnings("ignore", "Series.values returning")  # its own use of pandas
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = {"globally": False}
    asset = context.data_sources.add_pandas(name).add_dataframe_asset(name)
    batch = asset.add_batch_definition_whole_dataframe(name).get_batch(
        {"dataframe": frame.to_pandas()}
    )
    suite = gx.ExpectationSuite(**json.loads(suite_text(name)))
    failures = defaultdict(list)
    for result in batch.validate(suite, result_format="COMPLETE").results:
        description = result.expectation_config.description
        if not result.success and not result.result:
            raise CloudirError(f"The {name} suite could not check {description!r}.")
        for row in result.result.get("unexpected_index_list", []):
            failures[row].append(description)
    return failures
