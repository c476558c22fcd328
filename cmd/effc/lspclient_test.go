package main

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/tidwall/gjson"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"
)

type object = map[string]any

// editor drives a real `effc lsp`, in plain JSON. It counts positions by itself, in UTF-16.
type editor struct {
	t         testing.TB
	dir       string
	server    *exec.Cmd
	conn      jsonrpc2.Conn
	published chan gjson.Result
	texts     map[string]string
	version   int
}

// startEditor writes some files, whose names and texts alternate, and starts a server that has not been initialised.
func startEditor(t testing.TB, files ...string) *editor {
	t.Helper()
	e := &editor{t: t, dir: filepath.Join(t.TempDir(), "my scripts é"), published: make(chan gjson.Result, 1000), texts: map[string]string{}}
	for file := range slices.Chunk(files, 2) {
		e.write(file[0], file[1])
	}
	e.server = exec.CommandContext(t.Context(), "effc", "lsp", "--stdio")
	in, err := e.server.StdinPipe()
	e.must(err)
	out, err := e.server.StdoutPipe()
	e.must(err)
	e.server.Cancel = in.Close
	e.must(e.server.Start())
	t.Cleanup(func() { _ = e.server.Wait() })
	e.conn = jsonrpc2.NewConn(jsonrpc2.NewStream(struct {
		io.Reader
		io.WriteCloser
	}{out, in}))
	e.conn.Go(t.Context(), func(_ context.Context, request *jsonrpc2.Request) (any, error) {
		if request.Method() == "textDocument/publishDiagnostics" {
			e.published <- gjson.Parse(string(request.Params()))
		}
		return nil, nil
	})
	return e
}

func newEditor(t testing.TB, files ...string) *editor {
	t.Helper()
	e := startEditor(t, files...)
	e.call("initialize", object{"processId": nil, "rootUri": nil, "capabilities": object{}})
	e.notify("initialized", object{})
	return e
}

func (e *editor) must(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}

// write replaces a file at once, so that the server never sees half of it.
func (e *editor) write(name, text string) {
	path := filepath.Join(e.dir, name)
	e.must(os.MkdirAll(filepath.Dir(path), 0o700))
	e.must(os.WriteFile(path+"~", []byte(text), 0o600))
	e.must(os.Rename(path+"~", path))
}

func (e *editor) uri(name string) string { return string(uri.File(filepath.Join(e.dir, name))) }

func (e *editor) notify(method string, params any) {
	e.must(e.conn.Notify(e.t.Context(), method, params))
}

func (e *editor) try(method string, params any) (gjson.Result, error) {
	var result json.RawMessage
	_, err := e.conn.Call(e.t.Context(), method, params, &result)
	return gjson.ParseBytes(result), err
}

func (e *editor) call(method string, params any) gjson.Result {
	e.t.Helper()
	result, err := e.try(method, params)
	e.must(err)
	return result
}

func (e *editor) open(name, text string) {
	e.texts[name] = text
	e.notify("textDocument/didOpen", object{"textDocument": object{"uri": e.uri(name), "languageId": "effc", "version": e.version, "text": text}})
}

// replace sends the change of the first occurrence of some text.
func (e *editor) replace(name, old, text string) {
	start := strings.Index(e.texts[name], old)
	at := object{"start": positionIn(e.texts[name], start), "end": positionIn(e.texts[name], start+len(old))}
	e.version++
	e.texts[name] = strings.Replace(e.texts[name], old, text, 1)
	e.notify("textDocument/didChange", object{
		"textDocument": object{"uri": e.uri(name), "version": e.version}, "contentChanges": []object{{"range": at, "text": text}},
	})
}

func positionIn(text string, offset int) object {
	line := text[strings.LastIndex(text[:offset], "\n")+1 : offset]
	return object{"line": strings.Count(text[:offset], "\n"), "character": len(utf16.Encode([]rune(line)))}
}

func offsetIn(text string, position gjson.Result) int {
	lines := strings.SplitAfter(text, "\n")
	line := position.Get("line").Int()
	return len(strings.Join(lines[:line], "") + string(utf16.Decode(utf16.Encode([]rune(lines[line]))[:position.Get("character").Int()])))
}

// at gives the parameters for the place that ‸ marks in an excerpt of a file, and for the whole file as a range.
func (e *editor) at(name, excerpt string) object {
	e.t.Helper()
	text := e.texts[name]
	start := strings.Index(text, strings.Replace(excerpt, "‸", "", 1))
	if start < 0 {
		e.t.Fatalf("%s has no %q", name, excerpt)
	}
	return object{
		"textDocument": object{"uri": e.uri(name)}, "position": positionIn(text, start+strings.Index(excerpt, "‸")),
		"range":   object{"start": positionIn(text, 0), "end": positionIn(text, len(text))},
		"context": object{"includeDeclaration": true, "diagnostics": []any{}, "triggerKind": 1},
	}
}

func (e *editor) ask(method, name, excerpt string) gjson.Result {
	e.t.Helper()
	return e.call("textDocument/"+method, e.at(name, excerpt))
}

// marked gives a range of a file, in brackets within its line.
func marked(text string, at gjson.Result) string {
	start, end := offsetIn(text, at.Get("start")), offsetIn(text, at.Get("end"))
	after, _, _ := strings.Cut(text[end:], "\n")
	return strings.TrimSpace(text[strings.LastIndex(text[:start], "\n")+1:start] + "«" + text[start:end] + "»" + after)
}

func applied(text string, edits ...gjson.Result) string {
	slices.SortStableFunc(edits, func(a, b gjson.Result) int {
		return offsetIn(text, b.Get("range.start")) - offsetIn(text, a.Get("range.start"))
	})
	for _, edit := range edits {
		text = text[:offsetIn(text, edit.Get("range.start"))] + edit.Get("newText").Str + text[offsetIn(text, edit.Get("range.end")):]
	}
	return text
}

func (e *editor) edited(name string, workspaceEdit gjson.Result) string {
	return applied(e.texts[name], workspaceEdit.Get("changes").Map()[e.uri(name)].Array()...)
}

// awaitDiagnostics waits until a file has one diagnostic for each text, whose message contains it.
func (e *editor) awaitDiagnostics(name string, texts ...string) []gjson.Result {
	e.t.Helper()
	var last gjson.Result
	for patience := time.After(time.Minute); ; {
		select {
		case published := <-e.published:
			if published.Get("uri").Str != e.uri(name) {
				continue
			}
			last = published
			all := published.Get("diagnostics").Array()
			if slices.EqualFunc(all, texts, func(d gjson.Result, text string) bool { return strings.Contains(d.Get("message").Str, text) }) {
				return all
			}
		case <-patience:
			e.t.Fatalf("%s never had the diagnostics %q; the last were %s", name, texts, last)
		}
	}
}

func (e *editor) equal(what, got, want string) {
	e.t.Helper()
	if got != want {
		e.t.Errorf("%s: got\n%q\nwant\n%q", what, got, want)
	}
}
