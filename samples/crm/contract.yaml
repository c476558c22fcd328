allow:
  crm.getCustomers: {}
  crm.getInvoices: {}
  reporting.*: {}
  mail.send: {}
budget: {wall: 10s, memory: 64MiB, calls: 1000}
