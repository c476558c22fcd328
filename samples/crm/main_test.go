package main

import (
	"strings"
	"testing"

	"github.com/effc/effc/internal/testenv"
)

func TestReport(t *testing.T) {
	testenv.Use()
	var out strings.Builder
	if err := report(t.Context(), "enterprise", &out); err != nil {
		t.Fatal(err)
	}
	const want = `the script may use: [crm.getCustomers crm.getInvoices mail.send reporting.table]
To: finance@example.com
Subject: Revenue from enterprise customers

Customer  Paid       Due
Borealis  23,000.00  9,900.00
Acme      16,500.50  0.00
Dunmore   0.00       0.00

result: {"customers":3,"paidCents":3950050,"best":"Borealis"}
calls: 6, of which writes: 1
`
	if out.String() != want {
		t.Errorf("got:\n%s\nwant:\n%s", &out, want)
	}
}
