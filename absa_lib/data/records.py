"""JSON and Parquet files, whose records name their own fields, as rows under one header."""

import json
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from absa_lib.data.lines import at_line, json_object, kind_of, open_text, read_lines
from absa_lib.data.tables import Columns, Layout, plain_name
from absa_lib.schema import AbsaError

SUFFIXES = (".json", ".jsonl", ".ndjson", ".parquet")

Record = tuple[int, dict[str, Any]]  # its number or line, and its fields


@dataclass(frozen=True)
class Records:
    path: Path
    columns: Columns
    read: Callable[[], Iterator[Record]]
    unit: str  # what an error message counts
    header_line = 1

    def rows(self) -> Iterator[tuple[int, list[object]]]:
        names = self.columns.names
        column_of = {plain_name(name): name for name in names}
        for number, record in self.read():
            fields = {
                key if key in names else column_of[plain_name(key)]: value
                for key, value in record.items()
            }
            yield number, [_none_if_nan(fields.get(name)) for name in names]


def open_records(path: Path, layout: Layout) -> Records:
    """The columns are the keys of all records, since a record may leave an empty field out."""
    read: Callable[[], Iterator[Record]]
    if kind_of(path) == ".parquet":
        read, unit = partial(_read_parquet, path), "row"
    elif kind_of(path) == ".json" and not _has_an_object_a_line(path, layout.encoding):
        read, unit = list(enumerate(_read_array(path, layout), start=1)).__iter__, "record"
    else:
        read, unit = partial(_read_json_lines, path, layout.encoding), "line"

    names: list[str] = []
    for _, record in islice(read(), 1 if kind_of(path) == ".parquet" else None):
        if new := [key for key in record if key not in names]:
            known = set(map(plain_name, names))  # "ID" in one record is "id" in another
            names += [key for key in new if plain_name(key) not in known]
    if not names:
        raise AbsaError(f"{path} holds no reviews")
    return Records(path, Columns(names, layout), read, unit)


def _none_if_nan(value: object) -> object:
    return None if isinstance(value, float) and math.isnan(value) else value


def _read_json_lines(path: Path, encoding: str | None) -> Iterator[Record]:
    for number, line in enumerate(read_lines(path, encoding), start=1):
        if line.strip():
            with at_line(path, number):
                record = json_object(line)
            yield number, record


def _has_an_object_a_line(path: Path, encoding: str | None) -> bool:
    with open_text(path, encoding) as file:
        top = list(islice(filter(None, map(str.strip, file)), 2))
    return len(top) == 2 and all(line.startswith("{") and line.endswith("}") for line in top)


def _read_array(path: Path, layout: Layout) -> list[dict[str, Any]]:
    """An array of objects: bare, or the only one in an object such as {"reviews": [...]}."""
    with open_text(path, layout.encoding) as file:
        try:
            whole = json.load(file)
        except (json.JSONDecodeError, RecursionError) as error:
            raise AbsaError(f"{path} is not JSON ({error})") from None
    if isinstance(whole, dict):
        strings = [key for key, value in whole.items() if isinstance(value, str)]
        arrays = [value for value in whole.values() if value and _is_array_of_objects(value)]
        if not arrays or Columns(strings, layout).could_be_text():
            return [whole]
        whole = arrays[0] if len(arrays) == 1 else None
    if not _is_array_of_objects(whole):
        raise AbsaError(f'{path} is not one array of objects, such as [{{"text": "..."}}]')
    return list(whole)


def _is_array_of_objects(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _read_parquet(path: Path) -> Iterator[Record]:
    import pyarrow.parquet  # slow to import

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            batches = file.iter_batches(batch_size=1024)
            yield from enumerate((row for batch in batches for row in batch.to_pylist()), start=1)
    except (pyarrow.ArrowException, OSError) as error:
        cause = str(error).partition("\n")[0]
        raise AbsaError(f"{path} is not a readable Parquet file ({cause})") from None
