package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/effc/effc/contract"
)

const (
	scriptSuffix    = ".effc"
	testSuffix      = "_test.effc"
	recordingSuffix = ".run.json"
)

// suite is one script, with the files beside it that test it.
type suite struct {
	script, tests, recordings []string
	// contract is the one beside the script, or empty.
	contract string
}

// findSuites takes the files as one script, and each script under a directory as one of its own.
func findSuites(paths []string) (suites []suite, err error) {
	var files []string
	for _, root := range paths {
		if !isDirectory(root) {
			files = append(files, root)
			continue
		}
		scripts, err := scriptsUnder(root)
		if err != nil {
			return nil, err
		}
		for _, path := range scripts {
			if testedBy(path) == "" {
				suites = append(suites, suiteOf([]string{path}))
			}
		}
	}
	if files != nil {
		suites = append(suites, suiteOf(files))
	}
	return suites, nil
}

// scriptsUnder leaves out node_modules and what is hidden, such as an editor's lock file.
func scriptsUnder(root string) (scripts []string, err error) {
	root += string(filepath.Separator) // or a link to a directory would not be entered
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fileError("read", path, err)
		}
		switch skipped := path != root && (entry.Name()[0] == '.' || entry.Name() == "node_modules"); {
		case skipped && entry.IsDir():
			return fs.SkipDir
		case !skipped && !entry.IsDir() && strings.HasSuffix(path, scriptSuffix):
			scripts = append(scripts, path)
		}
		return nil
	})
	return scripts, err
}

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// testedBy gives the script that a file of tests belongs to, if it is one and there is one.
func testedBy(path string) string {
	if stem, isTest := strings.CutSuffix(path, testSuffix); isTest && isFile(stem+scriptSuffix) {
		return stem + scriptSuffix
	}
	return ""
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func suiteOf(files []string) (s suite) {
	for _, path := range files {
		if script := testedBy(path); script != "" {
			path = script
		}
		if slices.Contains(s.script, path) {
			continue
		}
		s.script = append(s.script, path)
		stem := strings.TrimSuffix(path, scriptSuffix)
		if isFile(stem + testSuffix) {
			s.tests = append(s.tests, stem+testSuffix)
		}
		// A script that cannot be read is reported when it is loaded.
		beside, _ := os.ReadDir(filepath.Dir(path))
		for _, entry := range beside {
			name, isRecording := strings.CutSuffix(entry.Name(), recordingSuffix)
			if isRecording && strings.TrimSuffix(name, filepath.Ext(name)) == filepath.Base(stem) {
				s.recordings = append(s.recordings, filepath.Join(filepath.Dir(path), entry.Name()))
			}
		}
	}
	s.contract = contract.In(filepath.Dir(files[0]))
	return s
}
