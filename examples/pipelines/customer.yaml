# yaml-language-server: $schema=../../docs/pipeline.schema.json
# Prints one customer's orders from that database.
version: 1
source:
  type: sql
  connection_url_env: WAREHOUSE_URL
  query: select order_id, customer from paid_orders where customer = :name order by order_id
  parameters: {name: Nordlicht GmbH}
sink: {type: file, path: "-", format: jsonl}
