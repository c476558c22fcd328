package main

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// yardstick is the workload that relates this machine to the one on which the recorded times were taken.
const yardstick = "fibonacci_recursive"

// workload is a row of expected.tsv, and what has been measured of it.
type workload struct {
	name, small, smallResult, large, largeResult string
	// recorded is OCaml's time on another machine, or 0.
	recorded     float64
	ours, theirs time.Duration
}

func readWorkloads() ([]*workload, error) {
	if *workloads == "" {
		return nil, errors.New("give -workloads")
	}
	text, err := os.ReadFile(filepath.Join(*workloads, "expected.tsv"))
	if err != nil {
		return nil, err
	}
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord = '\t', 6
	records, err := reader.ReadAll()
	if err != nil {
		return nil, err
	}
	var all []*workload
	for _, r := range records[1:] {
		w := &workload{name: r[0], small: r[1], smallResult: r[2], large: r[3], largeResult: r[4]}
		if w.recorded, err = strconv.ParseFloat(cmp.Or(r[5], "0"), 64); err != nil {
			return nil, err
		}
		all = append(all, w)
	}
	return all, nil
}

func (b *bench) handlers() error {
	all, err := readWorkloads()
	if err != nil {
		return err
	}
	scale := 0.0
	for _, w := range all {
		if err := b.measure(w); err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		if w.name == yardstick {
			scale = w.theirs.Seconds() / w.recorded
		}
	}
	heading("Workload", "effc", "OCaml 5.3", "Ratio")
	var ratios []float64
	for _, w := range all {
		theirs, note := w.theirs, ""
		if theirs == 0 {
			theirs, note = time.Duration(w.recorded*scale*float64(time.Second)), " (scaled)"
		}
		if theirs == 0 {
			row(w.name, milliseconds(w.ours), "none", "")
			continue
		}
		ratios = append(ratios, ratio(w.ours, theirs))
		row(w.name, milliseconds(w.ours), milliseconds(theirs)+note, times(ratio(w.ours, theirs)))
	}
	mean, worst := geometricMean(ratios), slices.Max(ratios)
	row("Geometric mean, at most 0.4×", "", "", times(mean)+", "+verdict(mean, 0.4))
	row("Worst, at most 4×", "", "", times(worst)+", "+verdict(worst, 4))
	return nil
}

// measure checks a workload's results at both sizes, and times the large one. OCaml has no version of those that
// resume twice.
func (b *bench) measure(w *workload) error {
	program, err := b.compileFile(filepath.Join(*workloads, w.name+".effc"))
	if err != nil {
		return err
	}
	peer, err := b.buildOCaml(w.name)
	if err != nil {
		return err
	}
	at := func(size string) []side {
		sides := []side{running(program, json.RawMessage(`{"n":`+size+`}`))}
		if peer != "" {
			sides = append(sides, command(peer, size))
		}
		return sides
	}
	if _, err := race(1, w.smallResult, at(w.small)...); err != nil {
		return err
	}
	medians, err := race(*rounds, w.largeResult, at(w.large)...)
	if err != nil {
		return err
	}
	if w.ours = medians[0]; peer != "" {
		w.theirs = medians[1]
	}
	return nil
}

// buildOCaml returns the path of a workload's OCaml program, or "" if it has none.
func (b *bench) buildOCaml(name string) (string, error) {
	source, err := os.ReadFile(filepath.Join("ocaml", name+".ml"))
	if errors.Is(err, os.ErrNotExist) {
		return "", nil
	}
	binary := filepath.Join(b.scratch, name)
	if err = errors.Join(err, os.WriteFile(binary+".ml", source, 0o600)); err != nil {
		return "", err
	}
	_, err = command("ocamlopt", "-O3", binary+".ml", "-o", binary)()
	return binary, err
}
