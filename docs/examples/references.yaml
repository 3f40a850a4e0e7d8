format: 1
name: Customer keys
datasets:
  Invoices: { files: invoices.csv }
  Customers: { files: customers.csv }
operations:
  - operation: resolve-missing-references
    target: Invoices
    references:
      - { source: Customers, match: [{ target: Customer, source: Id, ignore: [leading-zeros] }] }
