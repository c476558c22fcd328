package effctest_test

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/effc/effc"
	"github.com/effc/effc/effctest"
	"github.com/effc/effc/internal/testenv"
)

func TestMain(m *testing.M) {
	testenv.Use()
	os.Exit(m.Run())
}

const declaration = `
data class Message(val from: String)
effect mail { fun inbox(): List<Message>; fun send(to: String, weight: Double = 2.0): Boolean; fun archive() }`

func TestAScriptAgainstAFake(t *testing.T) {
	type message struct{ From string }
	mail := effctest.NewFake(t, declaration).
		Returns("inbox", []message{{"ana"}, {"bo"}, {"cy"}}).
		Fails("send", &effc.HostError{Code: "full"}).
		Returns("send", true)
	result := effctest.Run(t, `@import("mail")
for (m in mail.inbox()) println(try { mail.send(m.from) } catch (e: HostError) { e.code })
mail.archive()`, effc.WithHandlers(mail))
	if result.Output != "full\ntrue\ntrue\n" {
		t.Errorf("printed %q", result.Output)
	}
	mail.AssertCalled("send", effctest.Args{"to": "bo", "weight": 2})
	mail.AssertNotCalled("send", effctest.Args{"to": "eve"})
	mail.AssertCount("send", nil, 3)
	mail.AssertOrder("inbox", "send", "send", "send", "archive")
}

// spy takes the failures that a test would have had.
type spy struct {
	testing.TB
	said string
}

func (s *spy) Error(args ...any)                 { s.said += fmt.Sprint(args...) }
func (s *spy) Errorf(format string, args ...any) { s.said += fmt.Sprintf(format, args...) }
func (s *spy) Fatalf(format string, args ...any) {
	s.Errorf(format, args...)
	runtime.Goexit()
}

func TestWhatFailsATest(t *testing.T) {
	for want, misuse := range map[string]func(effctest.Fake){
		`send {"to":"ana"}`:              func(f effctest.Fake) { f.AssertCalled("send", effctest.Args{"to": "bo"}) },
		"was called 1 times":             func(f effctest.Fake) { f.AssertNotCalled("send", nil) },
		"were not [inbox]":               func(f effctest.Fake) { f.AssertOrder("inbox") },
		"no operation mail.post":         func(f effctest.Fake) { f.AssertNotCalled("post", nil) },
		`no parameter "cc"`:              func(f effctest.Fake) { f.AssertNotCalled("send", effctest.Args{"cc": "x"}) },
		"does not fit: [0]":              func(f effctest.Fake) { f.Returns("inbox", json.RawMessage("[1]")) },
		"gives no answer for mail.inbox": func(f effctest.Fake) { _, _ = f.Handle(t.Context(), "inbox", []byte("{}")) },
	} {
		watcher := &spy{TB: t}
		mail := effctest.NewFake(watcher, declaration).Returns("send", true)
		if _, err := mail.Handle(t.Context(), "send", []byte(`{"to":"ana"}`)); err != nil {
			t.Fatal(err)
		}
		var apart sync.WaitGroup
		apart.Go(func() { misuse(mail) })
		if apart.Wait(); !strings.Contains(watcher.said, want) {
			t.Errorf("want %q, got %q", want, watcher.said)
		}
	}
}
