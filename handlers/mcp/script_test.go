package mcp_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/effc/effc"
	"github.com/effc/effc/handlers/mcp"
)

func hostOf(t testing.TB, path, contract string) *effc.Host {
	t.Helper()
	parsed, err := effc.ParseContract(path, []byte("auto_import: true\n"+contract))
	must(t, err)
	host, err := effc.NewHost(effc.WithContract(parsed), effc.WithProvider("mcp", mcp.Provide))
	must(t, err)
	t.Cleanup(func() { must(t, host.Close()) })
	return host
}

func fixtureContract(mood string) string {
	return fmt.Sprintf("handlers: {s: {mcp: {command: %q, args: [%s, %q], trust_read_only: true, env: {KEY: {secret: 'env:PATH'}}}}}\n"+
		"allow: {s.*: {}}\n", os.Args[0], serve, mood)
}

func run(t testing.TB, host *effc.Host, script string, options ...effc.RunOption) (string, error) {
	t.Helper()
	program, err := host.Compile(t.Context(), "test.effc", []byte(script))
	if err != nil {
		return "", err
	}
	result, err := program.Run(t.Context(), nil, options...)
	return result.Output, err
}

func TestScript(t *testing.T) {
	t.Parallel()
	host := hostOf(t, filepath.Join(t.TempDir(), "c.yaml"), fixtureContract("noisy"))
	output, err := run(t, host, "println(listOf(s.`list-events`(), s.list_events(), s.`a.b`(), s.`2fa`(), s.`when`()).map { it.string })"+`
		println(s.echo(id = 9007199254740993)["id"].int)
		println(s.echo(text = "x".repeat(5 * 1024 * 1024))["text"].string.length)
		try { s.reply("""{"isError":true,"content":[{"type":"text","text":"BAD"}]}""") } catch (e: HostError) { println(e.code + e.message) }
		println(s.env().list.any { it.string.startsWith("KEY=") && "/" in it.string })`)
	must(t, err)
	expect(t, output, "[list-events, list_events, a.b, 2fa, when]\n9007199254740993\n5242880\ntool_error\uFFFD\nfalse\n")

	_, err = run(t, host, "s.hang()", effc.WithBudget(func(b *effc.Budget) { b.Wall /= 100 }))
	expect(t, string(effc.StatusOf(err)), "exhausted")
}

// EFFC_TEST_NPM names a directory in which npm has installed testdata/npm.
func TestReferenceServers(t *testing.T) {
	installed := os.Getenv("EFFC_TEST_NPM")
	if t.Parallel(); installed == "" {
		t.Skip("EFFC_TEST_NPM is not set")
	}
	dir := t.TempDir()
	host := hostOf(t, filepath.Join(dir, "c.yaml"), fmt.Sprintf(`
handlers:
  files: {mcp: {command: %q, args: [.], trust_read_only: true}}
  demo: {mcp: {command: %q, env: {NAMED: "yes"}}}
allow: {files.write_file: {}, files.edit_file: {}, files.read_text_file: {}, demo.*: {}}`,
		installed+"/node_modules/.bin/mcp-server-filesystem", installed+"/node_modules/.bin/mcp-server-everything"))
	output, err := run(t, host, `
		files.write_file("sum.txt", demo.`+"`get-sum`"+`(a = 2, b = 0.5).string)
		files.edit_file("sum.txt", listOf(mapOf("oldText" to "sum", "newText" to "total")))
		println(files.read_text_file("sum.txt").content)
		try { files.read_text_file("missing.txt") } catch (e: HostError) { println(e.code) }
		println(demo.`+"`get-tiny-image`"+`().list.map { it["type"].string })
		println(demo.`+"`get-env`"+`().keys.sorted())
		println(demo.`+"`get-structured-content`"+`(location = "Chicago").humidity > 0.0)
		println(demo.`+"`trigger-long-running-operation`"+`(duration = 0.2, steps = 2).string.take(4))`)
	must(t, err)
	expect(t, output, "The total of 2 and 0.5 is 2.5.\ntool_error\n[text, image, text]\n[HOME, NAMED, PATH]\ntrue\nLong\n")

	_, err = run(t, host, `files.move_file("sum.txt", "gone.txt")`)
	expect(t, string(effc.StatusOf(err)), "rejected")
}
