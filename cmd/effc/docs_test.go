package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// fence is a block of code in a page.
type fence struct {
	language, text string
	// joined is set if only blank lines part it from the fence before.
	joined bool
}

var fencePattern = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

func fencesOf(page string) (fences []fence) {
	end := 0
	for _, at := range fencePattern.FindAllStringSubmatchIndex(page, -1) {
		fences = append(fences, fence{page[at[2]:at[3]], page[at[4]:at[5]], strings.TrimSpace(page[end:at[0]]) == ""})
		end = at[1]
	}
	return fences
}

func pages(t *testing.T) []string {
	return glob(t, repository+"/*.md", repository+"/docs/*.md", repository+"/samples/*.md")
}

func TestExamplesInPages(t *testing.T) {
	addresses := standIn(t)
	for _, path := range pages(t) {
		t.Run(strings.TrimPrefix(path, repository+"/"), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			must(t, os.CopyFS(dir+"/samples", os.DirFS(repository+"/samples")))
			fences := fencesOf(read(t, path))
			for i, block := range fences {
				switch block.language {
				case "console":
					writeContract(t, dir, fences[:i+1])
					replay(t, dir, block.text)
				case "output":
					runExample(t, dir, fences[:i], addresses, block.text)
				}
			}
		})
	}
}

// writeContract saves the YAML that is joined to the last of the fences as contract.yaml, if there is any.
func writeContract(t *testing.T, dir string, fences []fence) bool {
	t.Helper()
	last := len(fences) - 1
	if last == 0 || !fences[last].joined || fences[last-1].language != "yaml" {
		return false
	}
	must(t, os.WriteFile(dir+"/contract.yaml", []byte(fences[last-1].text), 0o600))
	return true
}

// runExample runs the last of the fences, under the contract that is joined to it, if there is one.
func runExample(t *testing.T, dir string, fences []fence, addresses *strings.Replacer, want string) {
	t.Helper()
	last := len(fences) - 1
	if last < 0 || fences[last].language != "kotlin" {
		t.Fatalf("no script comes before this output:\n%s", want)
	}
	fences = slices.Clone(fences)
	for i := range fences {
		fences[i].text = addresses.Replace(fences[i].text)
	}
	script, line := fences[last], "API_TOKEN="+exampleToken+" effc run main.effc"
	must(t, os.WriteFile(dir+"/main.effc", []byte(script.text), 0o600))
	if writeContract(t, dir, fences) {
		line += " --contract contract.yaml"
	}
	if got, _ := shell(t, dir, line); !matches(got, want) {
		t.Errorf("%s--- printed:\n%s--- want:\n%s", script.text, got, want)
	}
}

func TestQuotedCodeIsReal(t *testing.T) {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	for _, c := range []struct{ page, language, files string }{
		{"docs/tutorial.md", "kotlin", "samples/effects/*.effc"},
		{"README.md", "kotlin", "samples/refused/*.effc"},
		{"docs/testing.md", "kotlin", "samples/tested/*.effc"},
		{"docs/go-api.md", "go", "example_test.go"},
		{"docs/actors.md", "go", "example_actor_test.go"},
		{"docs/actors.md", "kotlin", "samples/auction/*.effc"},
		{"docs/tenants.md", "go", "example_scope_test.go"},
	} {
		var originals strings.Builder
		for _, path := range glob(t, filepath.Join(repository, c.files)) {
			originals.WriteString(squeeze(read(t, path)))
		}
		for _, block := range fencesOf(read(t, filepath.Join(repository, c.page))) {
			if block.language == c.language && !strings.Contains(originals.String(), squeeze(block.text)) {
				t.Errorf("%s quotes what is not in %s:\n%s", c.page, c.files, block.text)
			}
		}
	}
}

func TestEverySampleIsRun(t *testing.T) {
	var transcripts []fence
	for _, path := range pages(t) {
		transcripts = append(transcripts, fencesOf(read(t, path))...)
	}
	for _, path := range glob(t, repository+"/samples/*/*.effc") {
		if _, err := os.Stat(filepath.Dir(path) + "/main_test.go"); err == nil || strings.HasSuffix(path, testSuffix) {
			continue
		}
		command := "$ effc run " + strings.TrimPrefix(path, repository+"/")
		if !slices.ContainsFunc(transcripts, func(f fence) bool { return f.language == "console" && strings.Contains(f.text, command) }) {
			t.Errorf("no page has the line %q", command)
		}
	}
}

func TestPromisesNameRealTests(t *testing.T) {
	var tests strings.Builder
	for _, path := range glob(t, repository+"/*_test.go", repository+"/*/*_test.go", repository+"/*/*/*_test.go", repository+"/*/*/*/*_test.go") {
		tests.WriteString(read(t, path))
	}
	for _, name := range regexp.MustCompile(`\b(Test|Fuzz)[A-Z]\w+`).FindAllString(read(t, repository+"/docs/security.md"), -1) {
		if !strings.Contains(tests.String(), "func "+name+"(") {
			t.Errorf("there is no %s", name)
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	code, link := regexp.MustCompile("`[^`\n]*`"), regexp.MustCompile(`\]\(([\w./-]+)(#[\w-]+)?\)`)
	for _, path := range pages(t) {
		prose := code.ReplaceAllString(fencePattern.ReplaceAllString(read(t, path), ""), "")
		for _, found := range link.FindAllStringSubmatch(prose, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), found[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}
