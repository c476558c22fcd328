package api

import (
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/effc/effc/internal/access"
	"github.com/effc/effc/internal/web"
)

func TestEveryRouteIsDescribed(t *testing.T) {
	document, err := readDescription()
	if err != nil {
		t.Fatal(err)
	}
	for _, route := range routes() {
		method, path, _ := strings.Cut(route.pattern, " ")
		methods, _ := document["paths"].(map[string]any)[path].(map[string]any)
		operation, _ := methods[strings.ToLower(method)].(map[string]any)
		parameters, _ := operation["parameters"].([]any)
		var query []string
		for _, given := range parameters {
			parameter := given.(map[string]any)
			if ref, shared := parameter["$ref"].(string); shared {
				all := document["components"].(map[string]any)["parameters"].(map[string]any)
				parameter = all[ref[strings.LastIndex(ref, "/")+1:]].(map[string]any)
			}
			if parameter["in"] == "query" {
				query = append(query, parameter["name"].(string))
			}
		}
		if operation == nil || strings.Join(query, " ") != strings.Join(route.query, " ") {
			t.Errorf("%s takes %v, and is described as %v", route.pattern, route.query, operation)
		}
	}
}

func TestARoleHasRoomOfItsOwn(t *testing.T) {
	s := &server{Config: Config{MaxBody: 10}}
	submitter, approver := access.Credential{Tenant: "a", Role: access.Submitter}, access.Credential{Tenant: "a", Role: access.Approver}
	send := func(who access.Credential, size int) (*place, error) {
		held, err := s.roomOf(who).enter(io.NopCloser(strings.NewReader(strings.Repeat("x", size))))
		if err == nil {
			if _, err = io.ReadAll(held); err != nil {
				held.leave()
			}
		}
		return held, err
	}
	for _, c := range []struct{ size, fit int }{{10, maxOpenBodies}, {0, maxOpenRequests}, {10, maxOpenBodies}} {
		var open []*place
		held, err := send(submitter, c.size)
		for ; err == nil; held, err = send(submitter, c.size) {
			open = append(open, held)
		}
		if len(open) != c.fit || web.ErrorOf(err).Status != http.StatusTooManyRequests {
			t.Errorf("%d requests of %d bytes fit, and then: %v", len(open), c.size, err)
		}
		if _, err := send(approver, c.size); err != nil {
			t.Errorf("an approver is kept out: %v", err)
		}
		for _, held := range open {
			held.leave()
		}
	}
}

func TestEventsHoldWholeCharacters(t *testing.T) {
	const text = "aé€😀b😀😀é"
	random := rand.New(rand.NewPCG(1, 2))
	event := regexp.MustCompile(`id: (\d+)\nevent: output\ndata: {"text":"(.*)"}\n\n`)
	for range 200 {
		recorder := httptest.NewRecorder()
		s := &stream{w: recorder}
		for rest := text; rest != ""; {
			size := 1 + random.IntN(min(len(rest), 5))
			if err := s.print([]byte(rest[:size])); err != nil {
				t.Fatal(err)
			}
			rest = rest[size:]
		}
		got := ""
		for _, found := range event.FindAllStringSubmatch(recorder.Body.String(), -1) {
			if got += found[2]; found[1] != strconv.Itoa(len(got)) {
				t.Fatalf("the id after %q is %s", got, found[1])
			}
		}
		if got != text {
			t.Fatalf("the events are\n%s", recorder.Body)
		}
	}
}
