# yaml-language-server: $schema=../../docs/pipeline.schema.json
# Holds a supplier's export to a contract, and sets its bad rows aside.
version: 1
source: {type: file, path: orders.csv, decimal: ","}
processors:
  - {type: normalize, snake_case: true}
  - {type: conform, schema: orders.schema.yaml}
sink: {type: file, path: out/orders.parquet}
rejects: out/rejects.jsonl
max_rejects: 25%
report: out/report.json
