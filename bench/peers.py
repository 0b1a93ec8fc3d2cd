"""Convert a file with Polars or pyarrow and print the seconds, without Python's start.

    peers.py polars|pyarrow INPUT OUTPUT [CONDITION COLUMNS]
    peers.py split PARQUET DIRECTORY ROWS
    peers.py versions

Formats follow the extensions. Each peer streams where it can, uses every core,
types dates and times, and writes Snappy Parquet.
"""

import sys
import time

import polars as pl
import pyarrow as pa
from pyarrow import csv, feather, json, parquet


def kind(path: str) -> str:
    return path.removesuffix(".gz").removesuffix(".zst").rsplit(".", 1)[1]


def with_polars(source: str, output: str, condition: str = "", columns: str = "") -> None:
    match kind(source):
        case "csv":
            table = pl.scan_csv(source, try_parse_dates=True)
        case "jsonl":
            table = pl.scan_ndjson(source)  # leaves dates and times as text
        case "arrow":
            table = pl.scan_ipc(source)
        case _:
            table = pl.scan_parquet(source)
    if condition:
        table = table.filter(pl.sql_expr(condition)).select(columns.split(","))
    match kind(output):
        case "csv":
            table.sink_csv(output)
        case "jsonl":
            table.sink_ndjson(output)
        case "arrow":
            table.sink_ipc(output, compression="uncompressed")
        case _:
            table.sink_parquet(output, compression="snappy")


def with_pyarrow(source: str, output: str) -> None:
    match kind(source):  # whole-file reads: the streaming readers use one thread
        case "csv":
            table = csv.read_csv(source, parse_options=csv.ParseOptions(newlines_in_values=True))
        case "jsonl":
            table = json.read_json(source)
        case "arrow":
            table = feather.read_table(source)
        case _:
            table = parquet.read_table(source)
    match kind(output):
        case "csv":
            csv.write_csv(table, output)
        case "arrow":
            feather.write_feather(table, output, compression="uncompressed")
        case _:
            parquet.write_table(table, output)


def split(source: str, directory: str, rows: int) -> None:
    table = parquet.read_table(source)
    for start in range(0, len(table), rows):
        parquet.write_table(table.slice(start, rows), f"{directory}/{start // rows:04}.parquet")


def main() -> None:
    peer, *args = sys.argv[1:]
    if peer == "versions":
        print(f"Polars {pl.__version__}, pyarrow {pa.__version__}")
        return
    if peer == "split":
        split(args[0], args[1], int(args[2]))
        return
    began = time.perf_counter()
    if peer == "polars":
        with_polars(*args)
    else:
        with_pyarrow(*args)
    print(time.perf_counter() - began)


if __name__ == "__main__":
    main()
