"""Items as Parquet, JSON Lines or CSV, and back again without loss."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

import polars as pl

from cloudir.importing.files import read_bytes
from cloudir.publishing.release import PublicItem
from cloudir.spreadsheet import as_typed, inert

DataFormat = Literal["parquet", "jsonl", "csv"]

_FINDINGS: dict[str, pl.DataType] = {
    "findings": pl.List(pl.Struct({"topic": pl.String, "text": pl.String}))
}
_COLUMNS = pl.Schema(
    dict.fromkeys(PublicItem.model_fields, pl.String())
    | {"provisional": pl.Boolean(), "started_at": pl.Datetime("us", "UTC")}
    | _FINDINGS
)
_AS_TEXT = dict.fromkeys(_COLUMNS, pl.String()) | _FINDINGS
_WRITERS: dict[DataFormat, Callable[[pl.DataFrame, Path], object]] = {
    "parquet": pl.DataFrame.write_parquet,
    "jsonl": pl.DataFrame.write_ndjson,
    "csv": pl.DataFrame.write_csv,
}


def file_name(split: str, form: DataFormat) -> str:
    return f"data/{split}.{form}"


def write_splits(folder: Path, items: Sequence[PublicItem], form: DataFormat) -> dict[str, str]:
    """A file for each split that has items. Returns their paths within the folder."""
    rows = [item.model_dump() | {"findings": [*map(vars, item.findings)]} for item in items]
    schema = dict(_COLUMNS)
    if form == "csv":  # which has no lists
        rows = [row | {"findings": json.dumps(row["findings"], ensure_ascii=False)} for row in rows]
        rows = [{name: inert(cell) for name, cell in row.items()} for row in rows]
        schema["findings"] = pl.String()
    frame = pl.DataFrame(rows, schema=schema)
    splits: list[str] = sorted({item.split for item in items})
    paths = {split: file_name(split, form) for split in splits}
    for split, path in paths.items():
        (folder / path).parent.mkdir(exist_ok=True)
        _WRITERS[form](frame.filter(split=split), folder / path)
    return paths


def read_items(path: Path, form: DataFormat) -> list[PublicItem]:
    data = read_bytes(path)  # given a path, Polars would expand any * or [ in it
    if form == "parquet":
        rows = pl.read_parquet(data).to_dicts()
    elif form == "jsonl":
        rows = pl.read_ndjson(data, schema=_AS_TEXT).to_dicts()
    else:
        escaped = pl.read_csv(data, infer_schema=False).to_dicts()
        rows = [{name: cell and as_typed(cell) for name, cell in row.items()} for row in escaped]
        rows = [row | {"findings": json.loads(row.get("findings") or "[]")} for row in rows]
    return [
        PublicItem.model_validate(row | {"findings": row.get("findings") or ()}) for row in rows
    ]
