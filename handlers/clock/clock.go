// Package clock provides the time to scripts, which have no other way to learn it.
package clock

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/godata"
)

// Config says what a clock tells. The zero Config is the system's clock.
type Config struct {
	// Fixed stops the clock at a moment, written as in 2030-01-31T09:00:00Z. Sleeping then takes no time.
	Fixed string `json:"fixed"`
	// Resolution rounds the time down, for scripts that have no need to time what they do.
	Resolution time.Duration `json:"resolution"`
}

// Provide makes the handlers of the kind `clock`.
func Provide(setup effects.Setup) (effects.Handler, error) { return godata.Provide(setup, New) }

// New makes a clock, as the effect with the given name.
func New(effect string, config Config) (effects.Handler, error) {
	c := clock{Config: config}
	if config.Fixed != "" {
		var err error
		if c.stopped, err = time.Parse(time.RFC3339, config.Fixed); err != nil {
			return nil, effects.BadSetting(errors.New("`fixed` is a moment, such as 2030-01-31T09:00:00Z"), "fixed")
		}
	}
	return godata.NewEffect(effects.Signature{Name: effect, Doc: "The time."},
		godata.Query("now", "Milliseconds since 1970, as Instant.ofEpochMilli takes them.", c.now),
		godata.Query("sleep", "Waits for some milliseconds, which count against the run's wall time.", c.sleep),
	)
}

type clock struct {
	Config
	stopped time.Time
}

func (c clock) now(context.Context, struct{}) (int64, error) {
	now := time.Now()
	if c.Fixed != "" {
		now = c.stopped
	}
	return now.Truncate(c.Resolution).UnixMilli(), nil
}

func (c clock) sleep(ctx context.Context, args struct{ Ms int64 }) (struct{}, error) {
	if c.Fixed != "" || args.Ms <= 0 {
		return struct{}{}, nil
	}
	const longest = math.MaxInt64 / int64(time.Millisecond)
	select {
	case <-time.After(time.Duration(min(args.Ms, longest)) * time.Millisecond):
		return struct{}{}, nil
	case <-ctx.Done():
		return struct{}{}, ctx.Err()
	}
}
