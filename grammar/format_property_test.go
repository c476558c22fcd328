package grammar_test

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar"
)

var disturbances = flag.Int("disturbances", 1, "how often to disturb each script for the formatter")

// eachScript visits every script in the repository that parses.
func eachScript(t *testing.T, visit func(path, text string, random *rand.Rand)) {
	visited := 0
	err := filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Name() == "node_modules" || entry.Name() == ".git") {
			return fs.SkipDir
		} else if extension := filepath.Ext(path); err != nil || extension != ".effc" && extension != ".kt" {
			return err
		}
		text, err := os.ReadFile(path)
		if parses(string(text)) {
			visited++
			for round := range *disturbances {
				visit(path, string(text), rand.New(rand.NewPCG(uint64(round), uint64(len(text)))))
			}
		}
		return err
	})
	if err != nil || visited < 150 {
		t.Errorf("found %d scripts: %v", visited, err)
	}
}

func parses(text string) bool {
	_, problems := parse(text)
	return !problems.HasErrors()
}

// withGaps replaces what lies before each token and comment.
func withGaps(text string, change func(before, gap, after string) string) string {
	pieces, _ := grammar.Pieces(diag.NewSource("", []byte(text)))
	var changed strings.Builder
	changed.WriteString(text[:pieces[0].End])
	for i, piece := range pieces[1:] {
		changed.WriteString(change(pieces[i].Text(), text[pieces[i].End:piece.Start], piece.Text()) + piece.Text())
	}
	return changed.String() + text[pieces[len(pieces)-1].End:]
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func firstDifference(got, want string) string {
	a, b := strings.Split(got, "\n"), strings.Split(want, "\n")
	i := 0
	for i < min(len(a), len(b))-1 && a[i] == b[i] {
		i++
	}
	around := func(lines []string) string { return strings.Join(lines[max(i-2, 0):min(i+2, len(lines))], "\n") }
	return fmt.Sprintf("line %d:\n%s\n--- instead of\n%s", i+1, around(a), around(b))
}

// Only the author's line breaks, and whether lines are parted by a blank one, may show in the result.
func TestFormatHasOneStyle(t *testing.T) {
	t.Parallel()
	eachScript(t, func(path, text string, random *rand.Rand) {
		space := func() string { return pick(random, " ", " ", "  ", "\t", "       ") }
		disturbed := withGaps(text, func(before, gap, after string) string {
			switch breaks := strings.Count(gap, "\n"); {
			case breaks > 0:
				return strings.Repeat(pick(random, "", space())+"\n", breaks+random.IntN(3)*min(breaks-1, 1)) + pick(random, "", space())
			case slices.Contains(strings.Fields("( [ { , ;"), before) || slices.Contains(strings.Fields(") ] } , ;"), after):
				return pick(random, "", space())
			case gap != "" || before == "." || after == ".":
				return space()
			}
			return gap
		})
		if random.IntN(2) == 0 {
			disturbed = diag.ByteOrderMark + strings.ReplaceAll(disturbed, "\n", "\r\n")
		}
		if got, want := format(t, disturbed), format(t, text); got != want {
			t.Errorf("%s: %s", path, firstDifference(got, want))
		}
	})
}

func wordsOfComments(text string) (words []string) {
	_, comments := grammar.Pieces(diag.NewSource("", []byte(text)))
	for _, comment := range comments {
		words = append(words, strings.Join(strings.Fields(comment.Text()), " "))
	}
	return words
}

func TestFormatKeepsCommentsAndMeaning(t *testing.T) {
	t.Parallel()
	eachScript(t, func(path, text string, random *rand.Rand) {
		// Comments may stand nearly anywhere, but most line breaks are errors, so those come a few at a time.
		for _, round := range []struct {
			rarity    int
			additions []string
		}{
			{8, []string{"/* é😀 */", " /** doc */ ", "/* a /* b */ */ "}},
			{len(text) / 30, []string{" // c \t\n", "\n", "\n\n// c\n", "/* a\n\t  * b \n c */", "\n/**\n* d\n*/\n", ";"}},
			{len(text) / 10, []string{"//\n", "\n", "\n\n"}},
		} {
			for range 3 {
				disturbed := withGaps(text, func(before, gap, after string) string {
					joined := gap == "" && strings.ContainsAny(before[len(before)-1:]+after[:1], "@<>/") || strings.HasPrefix(before, "//")
					if joined || random.IntN(round.rarity+1) > 0 {
						return gap
					}
					added := pick(random, round.additions...)
					return pick(random, gap+added, added+gap)
				})
				if parses(disturbed) {
					text = disturbed
					break
				}
			}
		}
		checkFormat(t, path, text)
		if saved := strings.ReplaceAll(text, "\n", "\r\n"); strings.Contains(text, `"""`) && outline(mustParse(t, saved)) != outline(mustParse(t, text)) {
			t.Errorf("%s: line ends, which formatting changes, matter", path)
		}
	})
}

// checkFormat holds a source without errors to the promises of Format.
func checkFormat(t *testing.T, name, text string) {
	t.Helper()
	once := format(t, text)
	if twice := format(t, once); twice != once {
		t.Errorf("%s: a second pass changes %s", name, firstDifference(twice, once))
	}
	if got, want := outline(mustParse(t, once)), outline(mustParse(t, text)); got != want {
		t.Errorf("%s: the tree changed at %s", name, firstDifference(strings.ReplaceAll(got, " ", "\n"), strings.ReplaceAll(want, " ", "\n")))
	}
	if got, want := wordsOfComments(once), wordsOfComments(text); !slices.Equal(got, want) {
		t.Errorf("%s: the comments changed at %s", name, firstDifference(strings.Join(got, "\n"), strings.Join(want, "\n")))
	}
}
