package regex_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/effc/effc/guest"
	"github.com/effc/effc/guest/regex"
)

func search(t *testing.T, pattern, text string, start int64, whole bool) (bounds []int) {
	t.Helper()
	program := regex.Compile(guest.NewString(pattern))
	if guest.Signalled() {
		guest.Catch()
		t.Fatalf("%s: %s", pattern, guest.CaughtMessage().UTF8())
	}
	if found := regex.Search(program, guest.NewString(text), start, whole, whole); found != nil {
		for i := range guest.ListSize(found) {
			bounds = append(bounds, int(guest.ListGet(found, i).Int()))
		}
	}
	return bounds
}

func randomPattern(random *rand.Rand, depth int) string {
	atoms := []string{"a", "b", " ", ".", "[ab]", `\w`, `\b`, "^", `\z`, ""}
	if depth == 0 {
		return atoms[random.IntN(len(atoms))]
	}
	left, right := randomPattern(random, depth-1), randomPattern(random, random.IntN(depth))
	repeats := []string{"", "*", "+", "?", "*?", "+?", "{1,2}"}
	return []string{left + right, left + "|" + right, "(" + left + ")" + repeats[random.IntN(len(repeats))] + right}[random.IntN(3)]
}

func TestSearchAgreesWithPackageRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 3000 {
		pattern, text := randomPattern(random, 4), make([]byte, random.IntN(8))
		for i := range text {
			text[i] = "aab "[random.IntN(4)]
		}
		for whole, reference := range map[bool]string{false: pattern, true: `\A(?:` + pattern + `)\z`} {
			want := regexp.MustCompile(reference).FindSubmatchIndex(text)
			if got := search(t, pattern, string(text), 0, whole); !slices.Equal(got, want) {
				t.Fatalf("%s in %q: %v, want %v", reference, text, got, want)
			}
		}
	}
}

func TestPatternsMeanWhatTheyDoOnTheJVM(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		start         int64
		want          []int
	}{
		{`b+`, "é😀bb", 0, []int{2, 4}},
		{`^b`, "ab", 1, nil},
		{`\bb`, "ab b", 1, []int{3, 4}},
		{`a$`, "a\r\n", 0, []int{0, 1}},
		{`a$`, "a\n\n", 0, nil},
		{`(?m)$`, "a\r\nb", 2, []int{4, 4}},
		{`(?m)^`, "a\n", 1, nil},
		{`.+`, "ab\r\n", 0, []int{0, 2}},
		{`(?s:.).`, "\r\ra", 0, []int{1, 3}},
		{`[\s:]+`, "a\v:", 0, []int{1, 3}},
		{`[[:a]b]+`, "lab:", 0, []int{1, 4}},
		{`\u00e9\h\R`, "é\u00a0\r\n", 0, []int{0, 4}},
		{`\p{Alpha}\p{IsAlphabetic}`, "ééaé", 0, []int{2, 4}},
		{`(?x) a \  b # c`, "a b", 0, []int{0, 3}},
		{`\Q(.\E+`, "(..", 0, []int{0, 3}},
	} {
		if got := search(t, c.pattern, c.text, c.start, false); !slices.Equal(got, c.want) {
			t.Errorf("%s in %q: %v, want %v", c.pattern, c.text, got, c.want)
		}
	}
}

func TestWhatIsNotSupportedIsExplained(t *testing.T) {
	for pattern, want := range map[string]string{
		`a(?=b)`: "lookahead", `(?<!a)b`: "lookbehind", `(a)\1`: "backreference", `a++`: "possessive", `(?>a)`: "atomic",
		`[a-z&&[^b]]`: "&&", `a{2000}`: "at most 1000", `(a`: "Unclosed group", `[a`: "Unclosed character class",
		`{name}`: "Illegal repetition", `a\`: "trailing backslash", `(?U)a`: "inline modifier", `(?i`: "inline modifier",
	} {
		regex.Compile(guest.NewString(pattern))
		if !guest.Signalled() {
			t.Errorf("%s was accepted", pattern)
		} else if guest.Catch(); !strings.Contains(guest.CaughtMessage().UTF8(), want) {
			t.Errorf("%s: %q does not mention %q", pattern, guest.CaughtMessage().UTF8(), want)
		}
	}
}
