package guest_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/effc/effc/guest" //nolint:revive // The package under test.
)

func randomRunes(random *rand.Rand, most int) []rune {
	alphabet := []rune("ab é€😀")
	runes := make([]rune, random.IntN(most+1))
	for i := range runes {
		runes[i] = alphabet[random.IntN(len(alphabet))]
	}
	return runes
}

func expectRunes(t *testing.T, random *rand.Rand, sequence Value, model []rune) {
	t.Helper()
	if TextLength(sequence) != int64(len(model)) {
		t.Fatalf("length %d, want %d", TextLength(sequence), len(model))
	}
	for range min(len(model), 8) {
		from := random.IntN(len(model))
		to := from + random.IntN(len(model)-from+1)
		if c, part := TextAt(sequence, int64(from)), TextPart(sequence, int64(from), int64(to)); c != model[from] ||
			part.UTF8() != string(model[from:to]) || StringLength(part) != int64(to-from) {
			t.Fatalf("from %d to %d of %q: %q and %q", from, to, string(model), c, part.UTF8())
		}
	}
}

// Strings share buffers and indexes with each other and with builders, and none may see another's change.
func TestStringsNeverChange(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		builder, content := NewBuilder(), []rune{}
		made, models := []*String{text("")}, [][]rune{nil}
		for range 150 {
			extra, pick := randomRunes(random, 90), max(len(made)-1-random.IntN(3), 0)
			from := random.IntN(len(content) + 1)
			to := min(from+random.IntN(3), len(content))
			switch random.IntN(12) {
			case 0, 1, 2, 3:
				made, models = append(made, Concat(made[pick], text(string(extra)))), append(models, slices.Concat(models[pick], extra))
			case 4:
				made, models = append(made, builder.ToString()), append(models, slices.Clone(content))
			case 5:
				BuilderString(builder, made[pick])
				content = append(content, models[pick]...)
			case 6:
				made, models, content = append(made, BuilderFinish(builder)), append(models, content), nil
			case 7:
				BuilderClear(builder)
				content = nil
			default:
				extra = extra[:min(len(extra), random.IntN(3))]
				BuilderReplace(builder, int64(from), int64(to), text(string(extra)))
				content = slices.Replace(content, from, to, extra...)
			}
			expectRunes(t, random, Ref(builder), content)
			old := random.IntN(len(made))
			expectRunes(t, random, Ref(made[old]), models[old])
		}
	}
}

func TestSearchesCountCodePoints(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 2000 {
		haystack, needle := randomRunes(random, 300), randomRunes(random, 3)
		start := random.IntN(len(haystack) + 1)
		first, last := -1, -1
		for i := 0; i+len(needle) <= len(haystack); i++ {
			if !slices.Equal(haystack[i:i+len(needle)], needle) {
				continue
			}
			if i >= start && first < 0 {
				first = i
			}
			if i <= start {
				last = i
			}
		}
		s, part, ignoreCase := Ref(text(string(haystack))), text(string(needle)), random.IntN(2) == 0
		forward, backward := TextIndexOf(s, part, int64(start), ignoreCase), TextLastIndexOf(s, part, int64(start), ignoreCase)
		if forward != int64(first) || backward != int64(last) {
			t.Fatalf("%q in %q from %d: %d and %d, want %d and %d", string(needle), string(haystack), start, forward, backward, first, last)
		}
	}
}

func TestPrintedDoublesReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	for range 5000 {
		f := Double(DoubleOfBits(int64(random.Uint64())))
		if printed := ToString(f); !Equal(ParseDouble(printed), f) {
			t.Fatalf("%s does not read back", printed.UTF8())
		}
	}
}

func TestBinaryEncodingsReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	for range 200 {
		original := string(randomRunes(random, 20))
		bytes := EncodeUTF8(text(original))
		for name, decoded := range map[string]*List{
			"hex":            DecodeHex(EncodeHex(bytes)),
			"Base64":         DecodeBase64(EncodeBase64(bytes, false), false),
			"Base64 for URL": DecodeBase64(EncodeBase64(bytes, true), true),
		} {
			if got := DecodeUTF8(decoded).UTF8(); got != original {
				t.Fatalf("%s turned %q into %q %s", name, original, got, Thrown())
			}
		}
	}
}

func TestBadTextThrows(t *testing.T) {
	for want, call := range map[string]func(){
		"Index -1 out of bounds for length 1":                 func() { StringAt(text("é"), -1) },
		"Range [2, 1) out of bounds for length 1":             func() { BuilderReplace(builderOf("a"), 2, 3, text("")) },
		`Expected pairs of hexadecimal digits, but was "abc"`: func() { DecodeHex(text("abc")) },
		`Expected Base64, but was "a-b_"`:                     func() { DecodeBase64(text("a-b_"), false) },
		"radix 1 was not in valid range 2..36":                func() { ParseInt(text("0"), 1) },
		"Flags = '-0'":                                        func() { Format(text("%-05d"), listOf(Int(1))) },
		"Desired length -1 is less than zero.":                func() { StringPad(text(""), -1, ' ', true) },
		"Limit must be non-negative, but was -1":              func() { StringSplit(text(""), listOf(), false, -1) },
	} {
		if call(); Thrown() != want {
			t.Errorf("want %q", want)
		}
	}
}

func builderOf(content string) *Builder {
	b := NewBuilder()
	BuilderString(b, text(content))
	return b
}
