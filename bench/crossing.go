package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/effc/effc"
	"github.com/effc/effc/bench/interpreters/peer"
)

type record struct {
	ID     int      `json:"id"`
	Name   string   `json:"name"`
	Amount float64  `json:"amount"`
	Tags   []string `json:"tags"`
}

// hostEffect is what the workloads call.
func hostEffect() effc.Handler {
	return effc.Effect("host",
		effc.Op("next", func(_ context.Context, args struct{ Value int64 }) (int64, error) {
			return peer.Next(args.Value), nil
		}, effc.ReadOnly()),
		effc.Op("echo", func(_ context.Context, args struct{ Text string }) (string, error) {
			return args.Text, nil
		}, effc.ReadOnly()),
		effc.Op("relay", func(_ context.Context, args struct{ Records []record }) ([]record, error) {
			return args.Records, nil
		}, effc.ReadOnly()),
	)
}

// smallCalls times calls with a core to spare, and then with four busy pairs of processes for each core.
func (b *bench) smallCalls() (err error) {
	const count = 50_000
	program, err := b.compileFile("workloads/calls.effc")
	if err != nil {
		return err
	}
	value := int64(1)
	for range count {
		value = peer.Next(value)
	}
	want := strconv.Quote(fmt.Sprint(value))
	var ours, theirs []side
	for range 4 * runtime.NumCPU() {
		bare, startErr := b.startEchoer()
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, bare.Close()) }()
		ours, theirs = append(ours, running(program, map[string]int{"n": count})), append(theirs, bare.roundTrips(count, want))
	}
	if err := compare("50,000 small host calls, beside round trips on a blocking socket pair", 0.6, *rounds, want, ours[0], theirs[0]); err != nil {
		return err
	}
	medians, err := race(*rounds, want, together(want, ours), together(want, theirs))
	if err == nil {
		row("The same, with four runs at once for each core", milliseconds(medians[0]), milliseconds(medians[1]), times(ratio(medians[0], medians[1])), "", "")
	}
	return err
}

func together(want string, sides []side) side {
	return func() (string, error) {
		var group errgroup.Group
		for _, work := range sides {
			group.Go(func() error {
				_, err := race(1, want, work)
				return err
			})
		}
		return want, group.Wait()
	}
}

// crossings is how often a large value goes to the host and back.
const crossings = 5

func (b *bench) largeValues() error {
	const line = "A line of text, with \"quotes\" and an accent: é.\n"
	text := strings.Repeat(line, 200_000)
	records := make([]record, 140_000)
	for i := range records {
		records[i] = record{i, fmt.Sprint("customer ", i), float64(i%977) + 0.25, []string{"new", "north"}}
	}
	return errors.Join(
		crossLarge(b, "10 MB of text", text, fmt.Sprintf("%q.repeat(200000)", line), "echo"),
		crossLarge(b, "10 MB of records", records, `List(140000) { Record(it, "customer $it", it % 977 + 0.25, listOf("new", "north")) }`, "relay"),
	)
}

// crossLarge takes away the time of a run that only makes the value.
func crossLarge[T any](b *bench, name string, value T, expression, operation string) error {
	source := fmt.Sprintf("@import(\"host\")\nfun main(n: Int) {\n  val sent = %s\n  var value = sent\n  repeat(n) { value = host.%s(value) }\n  check(value == sent)\n}",
		expression, operation)
	program, err := b.host.Compile(context.Background(), "large.effc", []byte(source))
	if err != nil {
		return err
	}
	standard := func() (string, error) {
		for range 2 * crossings {
			encoded, err := json.Marshal(value)
			if err = errors.Join(err, json.Unmarshal(encoded, new(T))); err != nil {
				return "", err
			}
		}
		return "", nil
	}
	medians, err := race(*rounds, "", running(program, map[string]int{"n": crossings}), running(program, map[string]int{"n": 0}), standard)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	const each = time.Duration(2 * crossings)
	judge(name+" crossing once, beside `encoding/json` encoding and decoding it", 0.5, (medians[0]-medians[1])/each, medians[2]/each)
	return nil
}
