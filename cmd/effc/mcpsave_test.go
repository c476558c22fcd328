package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestMCPSavedTools(t *testing.T) {
	dir := withContract(t, shopContract)
	const restock = `@import("shop")
export fun restock(item: String, times: Int = 2) = (1..times).sumOf { shop.order(item) }`
	first := client{}.start(t, dir)
	worked := first.call("run", map[string]any{"script": restock, "entry": "restock", "input": map[string]any{"item": "rope"}}, "14")
	waiting := first.run(refundScript, waits)
	must(t, os.WriteFile(dir+"/refund.effc", []byte(refundScript), 0o600))
	replay(t, dir, strings.ReplaceAll(fmt.Sprintf(`$ SAVE restock %[1]s
saved: restock(item: String, times: Int = 2) in contract.tools/restock.json
may:   shop.order
$ SAVE restock %[1]s
effc: contract.tools/restock.json exists already…
[exit 2]
$ SAVE refund refund.effc --replace
saved: refund() in …
may:   console.write, shop.order, shop.refund
$ SAVE other %[2]s
effc: run … has the status waiting…
[exit 2]
$ SAVE run %[1]s
effc: run is a built-in tool…
[exit 2]
$ SAVE ../up %[1]s
effc: "../up" cannot name a tool…
[exit 2]
$ SAVE other %[1]s --entry none
effc: the script has no entry point "none"…
[exit 2]
$ effc mcp save other %[1]s --tools elsewhere --description D
script.effc:1:…
…
[exit 3]
$ cd contract.tools; sed 's/"version": 1/"version": 2/' restock.json > newer.json; cp restock.json copy.json
$ cd contract.tools; sed 's/"name": "restock",$/"name": "wider",/; s/"entry": "restock"/"entry": "wider"/; s/shop.order(item)/shop.search(item).size/' restock.json > wider.json
$ cd contract.tools; sed 's/"name": "refund"/"name": "retyped"/; s/println/fun main(n: Int = 1) {}; println/' refund.json > retyped.json
$ effc mcp --contract contract.yaml < /dev/null
effc: contract.tools/copy.json is not offered: …restock.json
effc: contract.tools/newer.json is not offered: its format has version 2…
effc: contract.tools/wider.json is not offered: …shop.search, which its manifest leaves out…
`, worked.RunID, waiting.RunID), "SAVE", "effc mcp save --contract contract.yaml --description Restocks."))

	a := client{}.start(t, dir)
	const want = `{"additionalProperties":false,"properties":{"item":{"type":"string"},"times":{"default":2,"type":"integer"}},"required":["item"],"type":"object"}`
	if schema, _ := json.Marshal(a.tools()["restock"].InputSchema); string(schema) != want {
		t.Errorf("the schema is %s", schema)
	}
	a.call("restock", `{"item": "nails", "times": 3}`, "21")
	a.call("restock", `{"item": "dynamite"}`, "denied: …\n…")
	a.call("restock", `{"item": 1}`, "invalid: …item: expected String…")
	a.call("retyped", `{}`, "invalid: …other parameters than its manifest…")
	a.call("refund", `{}`, waits)

	must(t, os.WriteFile(dir+"/contract.yaml", []byte(strings.Replace(shopContract, "shop.refund: {ask: true}", "", 1)), 0o600))
	if tools := (client{}).start(t, dir).tools(); tools["refund"] != nil || tools["restock"] == nil {
		t.Errorf("under a narrower contract the tools are %v", tools)
	}
}
