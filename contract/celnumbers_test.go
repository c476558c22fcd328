package contract

import (
	"fmt"
	"strings"
	"testing"

	"github.com/effc/effc/effects"
)

func TestNumbersAreComparedExactly(t *testing.T) {
	target := operation{name: "s.pay", Operation: effects.Operation{Params: []effects.Field{
		{Name: "n", Type: effects.Type{Kind: effects.Double, Mixed: true}, Optional: true},
	}}}
	for _, c := range [][3]string{
		{"args.n <= 9007199254740992", "9007199254740993", "false <nil>"},
		{"args.n <= 9007199254740992", "9007199254740992", "true <nil>"},
		{"args.n >= 9007199254740993", "9.007199254740992E15", "false <nil>"},
		{"args.n == 42 && args.n == 42.0 && args.n in [42] && args.n < 42.5", "42", "true <nil>"},
		{"args.n > 1 && args.n != 2", "1.5", "true <nil>"},
		{"args.n > 1", "1.0E300", "true <nil>"},
		{"args.n <= 100", "100.00000000000000000001", "out of range"},
		{"args.n != 100", "100.00000000000000000001", "out of range"},
		{"args.n <= 9223372036854775807", "9223372036854775808", "out of range"},
		{"args.n <= 9007199254740992.0", "1", "write it as a whole number"},
	} {
		compiled, err := compileTest(c[0], target)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(compiled.holds([]byte(`{"n":`+c[1]+"}"), nil))
		}
		if !strings.Contains(got, c[2]) {
			t.Errorf("%s with %s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}
