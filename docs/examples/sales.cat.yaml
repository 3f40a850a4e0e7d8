Data Sources:
  - Name: Files
    Provider: Csv@2
    Connection string: invoices.csv, customers.csv

Tests:
  - Suite: Sales
    Name: Every invoiced customer is known
    First Data Source: Files
    First Query: SELECT Id FROM "Files"."customers"
    Second Data Source: Files
    Second Query: SELECT DISTINCT Customer FROM "Files"."invoices"
    Expectation: contains
    Key: 1
    Maximum Errors Logged: 20
