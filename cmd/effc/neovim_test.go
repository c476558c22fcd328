package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestNeovim connects an MCP server as the manual says, and edits a script that uses it. The server is effc's own.
func TestNeovim(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("nvim"); err != nil {
		t.Skip("nvim is not on PATH")
	}
	dir := t.TempDir()
	for name, text := range map[string]string{
		"mcp.json":  `{"mcpServers": {"inner": {"command": "sh", "args": ["server.sh"]}}}`,
		"server.sh": "exec effc mcp",
		"main.effc": "\uFEFF@import(\"inner\")\r\nval face = \"😀\"; fun vet() = inner.check(\"😀é\"+fase)\r\nvet()\r\n",
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	if out, code := shell(t, dir, "effc init --from mcp.json -o effc.yaml && effc lock --contract effc.yaml"); code != 0 {
		t.Fatal(out)
	}
	plugin, err := filepath.Abs(repository + "/editors/nvim")
	must(t, err)
	editor := exec.CommandContext(t.Context(), "nvim", "--clean", "--headless", "-n",
		"--cmd", "lua vim.opt.runtimepath:append(vim.env.PLUGIN)", "-l", plugin+"/test/session.lua")
	editor.Dir, editor.Env = dir, append(os.Environ(), "PLUGIN="+plugin, "XDG_STATE_HOME="+dir)
	if out, err := editor.CombinedOutput(); err != nil || !strings.Contains(string(out), "the session passed") {
		t.Errorf("%v\n%s", err, out)
	}
}
