# yaml-language-server: $schema=../../docs/pipeline.schema.json
# Writes one file a day. Running it again replaces the same days.
version: 1
partition: {column: ordered, every: day}
source: {type: file, path: out/orders.parquet}
sink: {type: dataset, path: out/daily, mode: replace}
