package api

import (
	"math/rand/v2"
	"net/http/httptest"
	"regexp"
	"strconv"
	"testing"
)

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
