package main

import (
	"bufio"
	"strings"
	"testing"

	"github.com/effc/effc"
)

func TestOnlyAYesApproves(t *testing.T) {
	long := strings.Repeat("x", 5000)
	for typed, want := range map[string]bool{"y\n": true, " YES\r\n": true, "\n": false, "no\n": false, "yes please\n": false, "y": false} {
		var shown strings.Builder
		p := prompter{in: bufio.NewReader(strings.NewReader(typed)), out: &shown}
		approved, err := p.ask(t.Context(), effc.Pending{Operation: "mail.send", Args: []byte("{\"to\":\"\u009b" + long + "\"}")})
		if (approved && err == nil) != want || !strings.Contains(shown.String(), `\u009b`+long) {
			t.Errorf("%q gave %t and %v, after %.80q", typed, approved, err, shown.String())
		}
	}
}
