package guest_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	. "github.com/effc/effc/guest" //nolint:revive // The package under test.
)

func FuzzJSON(f *testing.F) {
	for _, seed := range []string{
		`{"a": [1, -2.5e3, "\u00e9\ud83d\ude00\n"], "a": null}`, ` [ [ ] , { } ] `, `"\ud800"`, `[1,]`, `01`, `{"a" 1}`, `tru`, ``,
		`9007199254740993`, `-92233720368547758.08e2`, `0.00012E+5`, `1e-400`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, document string) {
		// A longer document could pass the limit on nesting, where Go's own is higher.
		if document = strings.ToValidUTF8(document, ""); len(document) > 1000 || strings.HasPrefix(document, "\uFEFF") {
			t.Skip()
		}
		valid := json.Valid([]byte(document))
		expectAgreement(t, []byte(document), valid)
		if number := strings.TrimSpace(document); valid && modestNumber.MatchString(number) {
			expectExactNumber(t, number)
		}
	})
}

// modestNumber has an exponent that big.Rat can afford.
var modestNumber = regexp.MustCompile(`^-?[\d.]+([eE][-+]?\d{1,4})?$`)

func expectExactNumber(t *testing.T, number string) {
	t.Helper()
	exact, _ := new(big.Rat).SetString(number)
	want := Null()
	if exact.IsInt() && exact.Num().IsInt64() {
		want = Int(exact.Num().Int64())
	}
	if got := JSONRead(JSONParse(text(number)), int64(ShapeInt), false); !Equal(got, want) {
		t.Errorf("%s as an Int is %s", number, ToString(got).UTF8())
	}
	if nearest, _ := exact.Float64(); !math.IsInf(nearest, 0) {
		if got := JSONRead(JSONParse(text(number)), int64(ShapeDouble), false); got.Ref == nil || got.Double() != nearest {
			t.Errorf("%s as a Double is %s", number, ToString(got).UTF8())
		}
	}
}

func FuzzFormat(f *testing.F) {
	for _, pattern := range []string{
		"%d", "%+08d", "%-7x", "%.2f", "%012.3e", "%5.2s", "%,d and %2$(,.1f%n%3$S %<b %%", "%2$g %1$c", "%2147483647d", "%2$.999999999f", "%",
	} {
		f.Add(pattern, int64(-1234567), 1.005, "héllo")
		f.Add(pattern, int64(0xD800), 9.995e-5, "ß")
	}
	f.Fuzz(func(t *testing.T, pattern string, whole int64, fraction float64, word string) {
		if !utf8.ValidString(pattern) || !utf8.ValidString(word) {
			t.Skip()
		}
		const memory = 16 << 20
		format := func(arguments ...Value) (result string, given bool) {
			var made *String
			_, exhausted := Metered(200_000, memory, func() { made = Format(text(pattern), listOf(arguments...)) })
			if Thrown() != "" || exhausted != "" {
				return "", false
			}
			result = made.UTF8()
			if !utf8.ValidString(result) || StringLength(made) != int64(utf8.RuneCountInString(result)) || len(result) > memory {
				t.Fatalf("%q gave %.200q, of length %d", pattern, result, StringLength(made))
			}
			return result, true
		}
		if argument, want, known := formatByGo(pattern, whole, fraction, word); !known {
			format(Int(whole), Double(fraction), Ref(text(word)), Null())
		} else if got, given := format(argument); !given || got != want {
			t.Errorf("%q of %s gave %q, want %q", pattern, ToString(argument).UTF8(), got, want)
		}
	})
}

// sharedSpecifier matches the patterns that mean the same to the JVM and to Go's fmt.
var sharedSpecifier = regexp.MustCompile(`^%(?:[+ ]?(?:[-0]?[1-9]\d?)?(?:d|\.(\d\d?)[fe])|(?:-?[1-9]\d?)?(?:\.\d\d?)?s|(?:[-0]?[1-9]\d?)?[xXo])$`)

// formatByGo picks the argument that suits a pattern, and says what Go's fmt makes of the two.
func formatByGo(pattern string, whole int64, fraction float64, word string) (argument Value, want string, known bool) {
	match := sharedSpecifier.FindStringSubmatch(pattern)
	if match == nil || len(word) > 1000 || math.IsNaN(fraction) || math.IsInf(fraction, 0) {
		return Null(), "", false
	}
	switch conversion := pattern[len(pattern)-1]; conversion {
	case 's':
		return Ref(text(word)), fmt.Sprintf(pattern, word), true
	case 'd':
		return Int(whole), fmt.Sprintf(pattern, whole), true
	case 'f', 'e':
		// The JVM rounds the shortest decimal form, and a half away from zero. The nudge settles ties that way.
		const precision = 4096
		shortest, _, _ := big.ParseFloat(strconv.FormatFloat(fraction, 'e', -1, 64), 10, precision, big.ToNearestEven)
		if fraction != 0 {
			shortest.Add(shortest, new(big.Float).SetMantExp(shortest, -precision/2))
		}
		return Double(fraction), fmt.Sprintf(pattern, shortest), true
	}
	return Int(whole), fmt.Sprintf(pattern, whole), whole >= 0
}
