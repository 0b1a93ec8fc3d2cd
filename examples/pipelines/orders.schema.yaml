# yaml-language-server: $schema=../../docs/columns.schema.json
columns:
  - {name: order_id, type: int64, nullable: false}
  - {name: ordered, type: date, format: "%d.%m.%Y"}
  - {name: customer, type: string}
  - {name: zip, type: string}
  - {name: amount, type: "decimal(12,2)", description: Gross}
  - {name: status, type: string}
  - {name: country, type: string, default: DE}
