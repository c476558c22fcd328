package effects

import (
	"encoding/base64"
	"fmt"
	"html"
	"math/rand/v2"
	"net/url"
	"strconv"
	"strings"
	"testing"
)

func TestASecretIsFoundInAnyMixOfSpellings(t *testing.T) {
	inner := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	encoders := []func(string) string{
		func(c string) string { return c },
		url.QueryEscape, url.PathEscape, html.EscapeString,
		func(c string) string { return url.QueryEscape(url.PathEscape(c)) },
		func(c string) string { return "%" + strings.ReplaceAll(fmt.Sprintf("% x", c), " ", "%") },
		func(c string) string { return strings.ReplaceAll(inner(strconv.QuoteToASCII(c)), "/", `\/`) },
		func(c string) string { return inner(strconv.Quote(inner(strconv.Quote(c)))) },
		func(c string) string { return strings.NewReplacer("😀", `\uD83D\ude00`, "+", `\u002B`).Replace(c) },
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, secret := range []string{"wJalr/K7MDENG+bPx==", `%41 \u0041\"&amp;`, "clé\n😀<'"} {
		var s Scrubber
		s.Add(secret)
		for range 500 {
			var echo string
			for _, c := range strings.Split(secret, "") {
				echo += encoders[random.IntN(len(encoders))](c)
			}
			if got := s.Text("(" + echo + ")"); got != "("+Redacted+")" {
				t.Fatalf("%s: got %s", echo, got)
			}
		}
		if other := strings.ToUpper(secret); s.Text(other) != other {
			t.Errorf("%s was taken for the secret", other)
		}
	}
}

func TestEscapedBase64IsFound(t *testing.T) {
	const secret = "???>>>???>>>"
	var s Scrubber
	s.Add(secret)
	if got := s.Text(url.QueryEscape(base64.StdEncoding.EncodeToString([]byte(secret)))); got != Redacted {
		t.Errorf("got %s", got)
	}
}

func TestAmbiguousEscapesAreNotTriedOneByOne(t *testing.T) {
	var s Scrubber
	s.Add(strings.Repeat(`\`, 40) + "x")
	if text := strings.Repeat(`\`, 300); s.Text(text) != text {
		t.Error("there was no secret to find")
	}
}
