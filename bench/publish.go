package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

const docs = "../docs"

// printed holds the tables of the measurement in progress.
var printed bytes.Buffer

// publish puts the tables between `<!-- bench NAME -->` and `<!-- end -->`, in whichever page has those lines.
func publish(name string, tables []byte) error {
	begin, end := []byte("<!-- bench "+name+" -->\n"), []byte("<!-- end -->\n")
	pages, err := filepath.Glob(filepath.Join(docs, "*.md"))
	if err != nil {
		return err
	}
	for _, page := range pages {
		text, err := os.ReadFile(page)
		if err != nil {
			return err
		}
		before, rest, _ := bytes.Cut(text, begin)
		if _, after, found := bytes.Cut(rest, end); found {
			return os.WriteFile(page, slices.Concat(before, begin, tables, []byte("\n"), end, after), 0o600)
		}
	}
	return fmt.Errorf("no page in %s has the line %q", docs, begin)
}
