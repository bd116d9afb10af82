"""Usage: write_models.py FOLDER. Writes each model's rows as Arrow, for the judge, and as inputs.

Tables get theirs as JSON, which their own libraries then write. Directories get files from
pyarrow and fastavro.
"""

import json
import sys
from decimal import Decimal
from pathlib import Path

import fastavro
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet
from model import EVERY_TYPE, NEWEST_TYPES, Column, Value

TABLE_ROWS = 3_000
# A directory has no setting for its pages, which end after 20,000 rows.
DIRECTORY_ROWS = 45_000
FILES = 3


def expect(place: Path, columns: list[Column], rows: int) -> tuple[pa.Table, list[tuple]]:
    values = [column.values(rows) for column in columns]
    table = pa.table({c.name: pa.array(v, c.arrow) for c, v in zip(columns, values, strict=True)})
    with pa.ipc.new_file(place.with_suffix(".arrow"), table.schema) as out:
        out.write(table)
    return table, list(zip(*values, strict=True))


def as_json(value: Value) -> Value:
    match value:
        case bytes():
            return value.hex()
        case float():
            return json.dumps(value)
        case Decimal():
            return str(value)
        case dict():
            return as_json(list(value.values()))
        case list() | tuple():
            return [as_json(part) for part in value]
    return value


def write_table_model(place: Path, kind: str, all_columns: list[Column]) -> None:
    columns = [column for column in all_columns if getattr(column, kind)]
    fields = [
        {"id": i + 1, "name": c.name, "type": getattr(c, kind), "required": c.name == "id"}
        for i, c in enumerate(columns)
    ]
    schema = {"type": "struct" if kind == "iceberg" else "ROW", "fields": fields}
    _, rows = expect(place, columns, TABLE_ROWS)
    place.with_suffix(".json").write_text(json.dumps({"schema": schema, "rows": as_json(rows)}))


def write_directory(place: Path, format: str, columns: list[Column]) -> None:
    place.mkdir()
    table, rows = expect(place, columns, DIRECTORY_ROWS)
    size = DIRECTORY_ROWS // FILES
    for start in range(0, DIRECTORY_ROWS, size):
        file = place / f"part-{start:06}.{format}"
        # A copy, since pyarrow's ORC writer forgets the offset of a sliced struct.
        part = table.take(list(range(start, start + size)))
        if format == "parquet":
            blooms = {name: {"ndv": size} for name in ("int32", "float64", "text", "decimal38")}
            # Polars 1.29 cannot open a file whose Arrow schema has the UUID extension.
            pa.parquet.write_table(
                part,
                file,
                store_schema=False,
                compression="zstd",
                write_page_index=True,
                bloom_filter_options=blooms,
            )
        elif format == "orc":
            pa.orc.write_table(part, file)
        else:
            write_avro(file, columns, rows[start : start + size])


def write_avro(file: Path, columns: list[Column], rows: list[tuple]) -> None:
    fields = [{"name": column.name, "type": ["null", column.avro]} for column in columns]
    records = (
        {
            column.name: dict(value)
            if pa.types.is_map(column.arrow) and value is not None
            else value
            for column, value in zip(columns, row, strict=True)
        }
        for row in rows
    )
    with file.open("wb") as out:
        fastavro.writer(out, {"type": "record", "name": "row", "fields": fields}, records)


def main(folder: Path) -> None:
    for kind in ("iceberg", "paimon"):
        write_table_model(folder / kind, kind, EVERY_TYPE)
        write_table_model(folder / f"{kind}-newest", kind, NEWEST_TYPES)
    # Paimon's Avro has no nanoseconds.
    coarse = [column for column in EVERY_TYPE if not column.name.endswith("_ns")]
    write_table_model(folder / "paimon-avro", "paimon", coarse)
    write_directory(folder / "parquet", "parquet", EVERY_TYPE)
    write_directory(folder / "avro", "avro", [column for column in EVERY_TYPE if column.avro])
    in_orc = [column for column in EVERY_TYPE if column.in_orc]
    write_directory(folder / "orc", "orc", in_orc)
    # ORC that holds a NaN is not spliced.
    without_nan = [column for column in in_orc if not column.name.startswith("nan")]
    write_directory(folder / "orc-without-nan", "orc", without_nan)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
