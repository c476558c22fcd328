package regex

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/effc/effc/guest"
)

func anyPattern(random *rand.Rand, depth int) string {
	atoms := strings.Fields(`a b é . [aé] [^a] \w+ .* [ab]* \s \b \B ^ $ (?m:^) (?m:$) \z (?i:k) (?s:.)+ (?:)`)
	if depth == 0 {
		return atoms[random.IntN(len(atoms))]
	}
	left, right := anyPattern(random, depth-1), anyPattern(random, random.IntN(depth))
	repeats := []string{"", "*", "+", "?", "*?", "+?", "{1,2}"}
	return []string{left + right, left + "|" + right, "(" + left + ")" + repeats[random.IntN(len(repeats))] + right}[random.IntN(3)]
}

func expectAgreement(t *testing.T, pattern, text string, start int64, atStart, toEnd bool) {
	t.Helper()
	p, s := Compile(guest.NewString(pattern)), guest.NewString(text)
	if p == nil {
		t.Fatalf("%s was refused", pattern)
	}
	var got []int64
	for found, i := Search(p, s, start, atStart, toEnd), int64(0); found != nil && i < guest.ListSize(found); i++ {
		got = append(got, guest.ListGet(found, i).Int())
	}
	if want := p.machine.search(p, s, start, atStart, toEnd); !slices.Equal(got, want) {
		t.Fatalf("%s in %.40q from %d (%t, %t): %v, want %v", pattern, text, start, atStart, toEnd, got, want)
	}
}

func TestBacktrackingAgreesWithTheMachine(t *testing.T) {
	random, chars := rand.New(rand.NewPCG(2, 0)), []rune("aaab é\u212A😀\r\n")
	for range 5000 {
		pattern := anyPattern(random, 3)
		for range 4 {
			text := make([]rune, random.IntN(12))
			for i := range text {
				text[i] = chars[random.IntN(len(chars))]
			}
			atStart := random.IntN(3) == 0
			expectAgreement(t, pattern, string(text), random.Int64N(int64(len(text)/2+1)), atStart, atStart && random.IntN(2) == 0)
		}
	}
}

func TestTheMachineTakesOverALongAttempt(t *testing.T) {
	text := "é b" + strings.Repeat("aé", 2*mostChoices) + "!"
	for _, pattern := range []string{`b(a|é)*!`, `b(a|é)*\?`, `b.*(é)`} {
		expectAgreement(t, pattern, text, 0, false, false)
	}
}
