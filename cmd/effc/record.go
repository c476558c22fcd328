package main

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/effc/effc"
)

// recordFlags turn a run of the journal into a test.
type recordFlags struct {
	runID    string
	labelled bool
}

func (f *recordFlags) addRecord(command *cobra.Command) {
	command.Flags().StringVar(&f.runID, "record", "", "first keep the run with this `ID` beside the script, as a regression test")
	command.Flags().BoolVar(&f.labelled, "labelled", false, "let --record write values that have labels")
}

func (f *recordFlags) record(ctx context.Context, paths []string) error {
	if f.runID == "" {
		return nil
	}
	if !isFile(paths[0]) {
		return usagef("--record needs the script that the run is to test, and %s is no file", paths[0])
	}
	return withEvidence(func(host *effc.Host) error {
		run, err := host.Journal().ReadWhole(ctx, f.runID)
		if err != nil {
			return err
		}
		if labels := run.Labels(); len(labels) > 0 && !f.labelled {
			return usagef("run %s holds %s data; add --labelled to write that to a file", run.ID, strings.Join(labels, " and "))
		}
		recording, err := run.Recording()
		if err != nil {
			return usagef("%w", err)
		}
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(recording); err != nil {
			return err
		}
		path := strings.TrimSuffix(suiteOf(paths).script[0], scriptSuffix) + "." + run.ID + recordingSuffix
		if kept, err := os.ReadFile(path); err == nil && !bytes.Equal(kept, text.Bytes()) {
			return usagef("%s has been edited since it was recorded; rename or delete it to record the run again", path)
		}
		return fileError("write", path, os.WriteFile(path, text.Bytes(), 0o600))
	})
}

func readRecording(path string) (*effc.Recording, error) {
	text, err := readJSONFile(path, maxInput)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(withoutMark(text)))
	decoder.DisallowUnknownFields()
	recording := new(effc.Recording)
	if err := decoder.Decode(recording); err != nil {
		return nil, usagef("%s is no recording: %w", path, err)
	}
	return recording, nil
}
