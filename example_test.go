package effc_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/effc/effc"
)

func Example() {
	ctx := context.Background()
	type sendArgs struct{ To, Body string }
	mail := effc.Effect("mail", effc.Op("send", func(_ context.Context, args sendArgs) (bool, error) {
		fmt.Printf("to %s: %s\n", args.To, args.Body)
		return true, nil
	}))
	host, err := effc.NewHost(effc.WithHandlers(mail))
	if err != nil {
		panic(err)
	}
	defer host.Close()

	program, err := host.Compile(ctx, "greet.effc", []byte(`
		@import("mail")
		fun main(names: List<String>) = names.count { mail.send("$it@example.com", "Hello, $it") }
	`))
	if err != nil {
		panic(err)
	}
	result, err := program.Run(ctx, map[string]any{"names": []string{"ana", "bo"}})
	fmt.Println(string(result.Value), result.Usage.Calls, err)
	// Output:
	// to ana@example.com: Hello, ana
	// to bo@example.com: Hello, bo
	// 2 2 <nil>
}

func notesOf(user string) effc.Handler {
	return effc.Effect("notes",
		effc.Op("read", func(context.Context, struct{}) (string, error) { return "notes of " + user, nil }, effc.ReadOnly()),
		effc.Op("erase", func(context.Context, struct{}) (struct{}, error) { return struct{}{}, nil }),
	)
}

func ExampleWithContract() {
	ctx := context.Background()
	host, err := effc.NewHost(effc.WithHandlers(notesOf("nobody")))
	if err != nil {
		panic(err)
	}
	defer host.Close()
	program, err := host.Compile(ctx, "notes.effc", []byte("@import(\"notes\")\nprint(notes.read())\nnotes.erase()"))
	if err != nil {
		panic(err)
	}

	readOnly, err := effc.ParseContract("reader.yaml", []byte("allow: {notes.read: {}}"))
	if err != nil {
		panic(err)
	}
	result, err := program.Run(ctx, nil, effc.WithContract(readOnly), effc.WithHandlers(notesOf("Ana")))
	fmt.Println(result.Output, effc.StatusOf(err))
	// Output: notes of Ana denied
}

func ExampleDiagnostics() {
	ctx := context.Background()
	host, err := effc.NewHost()
	if err != nil {
		panic(err)
	}
	defer host.Close()

	_, err = host.Compile(ctx, "typo.effc", []byte("val total = 1\nprintln(totl)"))
	var diagnostics effc.Diagnostics
	if errors.As(err, &diagnostics) {
		fmt.Println(effc.StatusOf(err), diagnostics[0].Span)
	}
	// Output: rejected typo.effc:2:9
}
