columns:
  - {name: order_id, type: int64, nullable: false}
  - {name: ordered_at, type: timestamp}
  - {name: customer, type: string}
  - {name: zip, type: string}
  - {name: total, type: "decimal(12,2)"}
  - {name: paid, type: bool}
