package main

import (
	"os"
	"testing"
)

func TestCheckTellsEachTermOnce(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	const bank = "handlers: {bank: {fake: {declare: 'effect bank { fun pay() }'}}}\nauto_import: true\n"
	must(t, os.WriteFile(dir+"/none.yaml", []byte(bank), 0o600))
	must(t, os.WriteFile(dir+"/some.yaml", []byte(bank+"allow: {bank.pay: {ask: true, read_only: true}}\nresult: {type: String}"), 0o600))
	replay(t, dir, `$ effc lease issue --contract some.yaml > lease 2> /dev/null
$ echo 'bank.pay(); "paid"' | effc check - --contract some.yaml --lease lease
may:     bank.pay
         bank.pay with approval
           and counted as read-only
may not: console.write, or anything else
result:  must be String
within:  …
$ echo 'bank.pay()' | effc check - --contract none.yaml --json
{"effects":["bank.pay"],…the contract allows no operation of…}
[exit 3]
$ echo 'bank.pay(' | effc check - --contract none.yaml --json
{"effects":null,…}
[exit 3]
$ effc runs list --status wating
…expected one of…waiting…
…
[exit 2]
`)
}
