# Reading is free. Mail may go only to customers, twice at most, and a person sees each message first.
allow:
  invoices.overdue: {}
  mail.send:
    when: args.to.endsWith("@example.com")
    ask: true
    max_calls: 2
