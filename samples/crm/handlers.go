package main

import (
	"context"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/effc/effc"
)

// Customer is a data class to the script.
type Customer struct {
	ID      int64
	Name    string
	Segment string
}

// Invoice is a data class to the script.
type Invoice struct {
	Cents int64 `doc:"The amount, in cents."`
	Paid  bool
}

var (
	customers = []Customer{
		{1, "Acme", "enterprise"}, {2, "Borealis", "enterprise"}, {3, "Café Zoë", "small"}, {4, "Dunmore", "enterprise"},
	}
	invoices = map[int64][]Invoice{
		1: {{1_200_000, true}, {450_050, true}},
		2: {{2_300_000, true}, {990_000, false}},
		3: {{18_900, true}},
		4: {},
	}
)

type customerArgs struct{ CustomerID int64 }

func crm() effc.Handler {
	return effc.Effect("crm",
		effc.Op("getCustomers", getCustomers, effc.ReadOnly(), effc.Doc("The customers in a segment.")),
		effc.Op("getInvoices", getInvoices, effc.ReadOnly(), effc.Doc("All of a customer's invoices.")),
		// The contract leaves this one out, so a script that could reach it does not compile.
		effc.Op("deleteCustomer", func(context.Context, customerArgs) (struct{}, error) {
			return struct{}{}, &effc.HostError{Code: "read_only", Message: "the sample's data cannot be changed"}
		}),
	)
}

func getCustomers(_ context.Context, args struct{ Segment string }) ([]Customer, error) {
	var found []Customer
	for _, customer := range customers {
		if customer.Segment == args.Segment {
			found = append(found, customer)
		}
	}
	return found, nil
}

func getInvoices(_ context.Context, args customerArgs) ([]Invoice, error) {
	found, known := invoices[args.CustomerID]
	if !known {
		return nil, &effc.HostError{Code: "not_found", Message: fmt.Sprint("there is no customer ", args.CustomerID)}
	}
	return found, nil
}

func reporting() effc.Handler {
	type tableArgs struct{ Rows [][]string }
	table := func(_ context.Context, args tableArgs) (string, error) {
		var text strings.Builder
		columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		for _, row := range args.Rows {
			fmt.Fprintln(columns, strings.Join(row, "\t"))
		}
		err := columns.Flush()
		return text.String(), err
	}
	return effc.Effect("reporting", effc.Op("table", table, effc.ReadOnly(), effc.Doc("Lays out rows in columns.")))
}

// mail shows each message instead of sending it.
func mail(outbox io.Writer) effc.Handler {
	type sendArgs struct{ To, Subject, Body string }
	return effc.Effect("mail", effc.Op("send", func(_ context.Context, args sendArgs) (struct{}, error) {
		if !strings.HasSuffix(args.To, "@example.com") {
			return struct{}{}, &effc.Denied{Reason: "mail may go only to example.com"}
		}
		_, err := fmt.Fprintf(outbox, "To: %s\nSubject: %s\n\n%s\n", args.To, args.Subject, args.Body)
		return struct{}{}, err
	}))
}
