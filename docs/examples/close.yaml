# yaml-language-server: $schema=../dtp.schema.json
format: 1
name: Month-end close
parameters:
  CUTOFF: { type: date, default: 2026-12-31 }
datasets:
  Invoices: { files: invoices.csv }
  Customers: { files: customers.csv }
  Exceptions: { files: exceptions.csv }
operations:
  - operation: delete-multiple-keys
    target: Invoices
    keys: [Invoice]
    sort: Posted desc
  - operation: check-missing-keys
    target: Invoices
    source: Customers
    match: [{ target: Customer, source: Id, ignore: [leading-zeros] }]
    targetFilter: Posted <= ${CUTOFF}
    amount: Amount
    exceptions: Exceptions
