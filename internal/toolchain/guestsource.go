package toolchain

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/effc/effc/internal/cache"
)

type sourceFile struct {
	path string
	text []byte
}

// guestSource is the source of the runtime, read once so that what is built is what was hashed.
type guestSource struct {
	code   []sourceFile
	digest cache.Key
	// requirements is go.mod and go.sum, which only the portable shape needs.
	requirements []sourceFile
}

func readGuest(module fs.FS) (*guestSource, error) {
	source := &guestSource{}
	read := func(files *[]sourceFile, path string) error {
		text, err := fs.ReadFile(module, path)
		*files = append(*files, sourceFile{path, text})
		return err
	}
	err := fs.WalkDir(module, "guest", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testdata":
			return fs.SkipDir
		case entry.IsDir(), strings.HasSuffix(path, "_test.go"):
			return nil
		}
		return read(&source.code, path)
	})
	for _, path := range []string{"go.mod", "go.sum"} {
		if err == nil {
			err = read(&source.requirements, path)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%w: reading the runtime's source: %w", ErrInternal, err)
	}
	source.digest = digestOf(source.code)
	return source, nil
}

func digestOf(files []sourceFile) cache.Key {
	parts := make([][]byte, 0, 2*len(files))
	for _, file := range files {
		parts = append(parts, []byte(file.path), file.text)
	}
	return cache.KeyOf(parts...)
}

func writeFiles(dir string, files ...sourceFile) error {
	for _, file := range files {
		path := filepath.Join(dir, filepath.FromSlash(file.path))
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, file.text, 0o600); err != nil {
			return err
		}
	}
	return nil
}
