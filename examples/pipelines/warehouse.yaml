# yaml-language-server: $schema=../../docs/pipeline.schema.json
# Upserts the paid orders into the database that WAREHOUSE_URL names.
version: 1
source: {type: file, path: out/orders.parquet}
processors:
  - {type: filter_rows, column: status, operator: "==", value: paid}
  - {type: select_columns, columns: [order_id, customer, amount]}
  - {type: rename_columns, mapping: {amount: total}}
sink: {type: sql, connection_url_env: WAREHOUSE_URL, table_name: paid_orders, mode: upsert, key: [order_id]}
