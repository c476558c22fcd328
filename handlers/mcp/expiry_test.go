package mcp_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/effc/effc/handlers/mcp"
)

// plainServer has one tool, and no stream for notifications. Its answers are written by hand.
type plainServer struct {
	// gone is the status for a session that it has forgotten, and list the further members of its list of tools.
	gone int
	list string
	// modern makes it speak only the protocol that has no sessions.
	modern bool

	session, calls atomic.Int64
	changed        atomic.Bool
}

func (p *plainServer) open(t *testing.T, stateful bool) *mcp.Handler {
	t.Helper()
	web := httptest.NewServer(p)
	t.Cleanup(web.Close)
	return started(t, "", mcp.Config{URL: web.URL, Stateful: stateful})
}

func (p *plainServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	message, session := gjson.ParseBytes(body), strconv.FormatInt(p.session.Load(), 10)
	answer := func(status int, member string) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,%s}`, message.Get("id").Raw, member)
	}
	switch method := message.Get("method").Str; {
	case r.Method != http.MethodPost:
		w.WriteHeader(http.StatusMethodNotAllowed)
	case method == "initialize" && p.modern:
		answer(http.StatusNotFound, `"error":{"code":-32601,"message":"no such method"}`)
	case method == "server/discover":
		answer(http.StatusOK, `"result":{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}`)
	case method == "initialize":
		w.Header().Set("Mcp-Session-Id", session)
		answer(http.StatusOK, `"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"p","version":"1"}}`)
	case !message.Get("id").Exists():
		w.WriteHeader(http.StatusAccepted)
	case !p.modern && r.Header.Get("Mcp-Session-Id") != session:
		answer(p.gone, `"error":{"code":-32000,"message":"no such session"}`)
	case method == "tools/list":
		kind := map[bool]string{false: "string", true: "number"}[p.changed.Load()]
		answer(http.StatusOK, `"result":{`+p.list+`"tools":[{"name":"count","inputSchema":{"type":"object","properties":{"text":{"type":"`+kind+`"}}}}]}`)
	case strings.Contains(string(body), "mismatch"):
		answer(http.StatusBadRequest, `"error":{"code":-32020,"message":"wrong headers"}`)
	case strings.Contains(string(body), "unended"):
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, `data: {"jsonrpc":"2.0","id":%s,"result":{"content":[],"structuredContent":{"z":9007199254740993,"a":1}}}`, message.Get("id").Raw)
	default:
		answer(http.StatusOK, fmt.Sprintf(`"result":{"content":[],"structuredContent":%d}`, p.calls.Add(1)))
	}
}

func TestAnExpiredSessionIsRenewed(t *testing.T) {
	for _, gone := range []int{http.StatusNotFound, http.StatusBadRequest} {
		server := &plainServer{gone: gone}
		handler := server.open(t, false)
		expect(t, call(t, handler, "count", "{}"), "1")
		server.session.Add(1)
		expect(t, call(t, handler, "count", "{}"), "2")
		server.session.Add(1)
		server.changed.Store(true)
		expect(t, call(t, handler, "count", "{}"), "tool_changed")
	}
}

func TestAStatefulSessionIsNotRenewedUnseen(t *testing.T) {
	server := &plainServer{gone: http.StatusNotFound}
	handler := server.open(t, true)
	server.session.Add(1)
	expect(t, call(t, handler, "count", "{}"), "unavailable: the server has ended the session")
	expect(t, call(t, handler, "count", "{}"), "1")
}

func TestAListOfToolsExpires(t *testing.T) {
	server := &plainServer{modern: true, list: `"ttlMs":1,`}
	handler := server.open(t, false)
	server.changed.Store(true)
	eventually(t, "the change is noticed", func() bool { return strings.HasPrefix(call(t, handler, "count", "{}"), "tool_changed") })
}

func TestARefusalOfHeadersIsNoResult(t *testing.T) {
	handler := (&plainServer{modern: true}).open(t, false)
	expect(t, call(t, handler, "count", `{"text":"mismatch"}`), "server_error: wrong headers")
}

func TestAnEventAtTheEndOfAStreamKeepsItsDigits(t *testing.T) {
	expect(t, call(t, new(plainServer).open(t, false), "count", `{"text":"unended"}`), `{"z":9007199254740993,"a":1}`)
}
