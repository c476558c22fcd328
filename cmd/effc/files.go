package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/tidwall/jsonc"

	"github.com/effc/effc"
	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar"
	"github.com/effc/effc/internal/artifact"
)

// stdinPath stands for the standard input, whose name in messages is stdinName.
const stdinPath, stdinName = "-", "<stdin>"

// readFile stops one byte past the limit, since the file may be an endless stream. That is enough for its user to
// refuse it. An artifact has its own limit.
func readFile(path string, limit int64) ([]byte, error) {
	file := os.Stdin
	if path != stdinPath {
		opened, err := os.Open(path)
		if err != nil {
			return nil, fileError("read", path, err)
		}
		defer opened.Close()
		file = opened
	}
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err == nil && int64(len(data)) > limit && artifact.Is(data) {
		data, err = io.ReadAll(io.LimitReader(io.MultiReader(bytes.NewReader(data), file), artifact.MaxSize+1))
	}
	return data, fileError("read", path, err)
}

// readJSONFile accepts the comments that people leave in files.
func readJSONFile(path string, limit int64) ([]byte, error) {
	data, err := readFile(path, limit)
	return jsonc.ToJSONInPlace(data), err
}

func writeFile(path string, data []byte) error {
	return fileError("write", path, os.WriteFile(path, data, 0o666))
}

func fileError(verb, path string, err error) error {
	if err == nil {
		return nil
	}
	if placed, ok := errors.AsType[*fs.PathError](err); ok {
		err = placed.Err
	}
	return usagef("cannot %s %s: %w", verb, path, err)
}

func readSources(paths []string) ([]effc.Source, error) {
	sources := make([]effc.Source, len(paths))
	for i, path := range paths {
		text, err := readFile(path, grammar.MaxSourceBytes)
		if err != nil {
			return nil, err
		}
		if path == stdinPath {
			path = stdinName
		}
		sources[i] = effc.Source{Name: path, Text: text}
	}
	return sources, nil
}

// readScript is readSources for a command that has no use for an artifact.
func readScript(paths []string) ([]effc.Source, error) {
	sources, err := readSources(paths)
	if err != nil {
		return nil, err
	}
	return sources, refuseArtifacts(sources)
}

func refuseArtifacts(sources []effc.Source) error {
	if i := slices.IndexFunc(sources, func(s effc.Source) bool { return artifact.Is(s.Text) }); i >= 0 {
		return usagef("%s is an artifact, not a script; give it alone to `effc run` or `effc verify`", sources[i].Name)
	}
	return nil
}

// printJSON writes one line, and returns the command's own error marked as shown.
func printJSON(value any, outcome error) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return fileError("write", "the output", err)
	}
	if outcome != nil {
		return &shown{outcome}
	}
	return nil
}

func printText(text string) error {
	_, err := io.WriteString(os.Stdout, text)
	return fileError("write", "the output", err)
}

// withoutMark drops the byte order mark with which some editors start a file.
func withoutMark(text []byte) []byte { return bytes.TrimPrefix(text, []byte(diag.ByteOrderMark)) }
