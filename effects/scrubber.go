package effects

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
	"sync"
)

// Redacted stands in the place of a secret.
const Redacted = "[secret]"

// Scrubber removes secrets from what handlers say. It knows each as it is and in Base64, with any characters escaped.
// It is safe for concurrent use, and a nil one knows no secrets.
type Scrubber struct {
	mutex    sync.RWMutex
	patterns []*pattern
}

// Add makes a secret known.
func (s *Scrubber) Add(secret string) {
	if secret == "" {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, text := range append(base64Spellings(secret), secret) {
		if !slices.ContainsFunc(s.patterns, func(p *pattern) bool { return p.text == text }) {
			s.patterns = append(s.patterns, newPattern(text))
		}
	}
}

// base64Spellings gives, for each of the three places that the secret can have in a group of bytes, the digits that
// depend on it alone.
func base64Spellings(secret string) (spellings []string) {
	const shortest = 8 // fewer digits would match by chance
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		for lead := range 3 {
			digits := encoding.EncodeToString(append(make([]byte, lead), secret...))
			if first, end := (lead*8+5)/6, (lead+len(secret))*8/6; end-first >= shortest {
				spellings = append(spellings, digits[first:end])
			}
		}
	}
	return spellings
}

func (s *Scrubber) known() []*pattern {
	if s == nil {
		return nil
	}
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	return s.patterns
}

// Text replaces each stretch of text that secrets cover.
func (s *Scrubber) Text(text string) string { return scrub(text, s.known()) }

// scrub marks before it replaces, so that no part is left of a secret that overlaps another.
func scrub(text string, patterns []*pattern) string {
	var covered []bool
	for _, p := range patterns {
		for at, marked := 0, 0; at < len(text); at++ {
			if !p.starts[text[at]] {
				continue
			}
			length := p.length(text[at:])
			if length > 0 && covered == nil {
				covered = make([]bool, len(text))
			}
			for marked = max(marked, at); marked < at+length; marked++ {
				covered[marked] = true
			}
		}
	}
	if covered == nil {
		return text
	}
	var clean strings.Builder
	for i := range len(text) {
		if !covered[i] {
			clean.WriteByte(text[i])
		} else if i == 0 || !covered[i-1] {
			clean.WriteString(Redacted)
		}
	}
	return clean.String()
}

// JSON scrubs every key and scalar, however it is escaped. A number that held a secret becomes a string, and Base64
// that held one is spoiled, so an answer's type must be checked after this.
func (s *Scrubber) JSON(data json.RawMessage) json.RawMessage {
	patterns := s.known()
	if len(patterns) == 0 {
		return data
	}
	if !json.Valid(data) {
		return json.RawMessage(scrub(string(data), patterns))
	}
	var clean json.RawMessage
	copied := 0
	for c := (cursor{data: data}); c.at < len(data); {
		start := c.at
		var text string
		switch b := data[start]; {
		case b == '"':
			text = string(c.text())
		case b == '-' || '0' <= b && b <= '9':
			text = string(c.scalar())
		default:
			c.at++
			continue
		}
		if scrubbed := scrub(text, patterns); scrubbed != text {
			quoted, _ := json.Marshal(scrubbed) // text always encodes
			clean, copied = append(append(clean, data[copied:start]...), quoted...), c.at
		}
	}
	if clean == nil {
		return data
	}
	return append(clean, data[copied:]...)
}

// Error scrubs an error's message. errors.Is and errors.As still see the original, which is not scrubbed.
func (s *Scrubber) Error(err error) error {
	if err == nil {
		return nil
	}
	if message := s.Text(err.Error()); message != err.Error() {
		return &scrubbedError{message, err}
	}
	return err
}

type scrubbedError struct {
	message string
	cause   error
}

func (e *scrubbedError) Error() string { return e.message }
func (e *scrubbedError) Unwrap() error { return e.cause }
