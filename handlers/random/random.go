// Package random provides random numbers to scripts, which are otherwise deterministic.
package random

import (
	"context"
	secure "crypto/rand"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"sync"

	"github.com/google/uuid"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/godata"
)

// MaxBytes is the most that one call of nextBytes gives.
const MaxBytes = 1 << 20

// Config says where the numbers come from. With the zero Config they are fit for keys.
type Config struct {
	// Seed gives every run the same sequence.
	Seed *int64 `json:"seed"`
}

// Provide makes the handlers of the kind `random`.
func Provide(setup effects.Setup) (effects.Handler, error) { return godata.Provide(setup, New) }

// New makes a source of random numbers, as the effect with the given name.
func New(effect string, config Config) (effects.Handler, error) {
	s := &source{config}
	return godata.NewEffect(effects.Signature{Name: effect, Doc: "Random numbers."},
		godata.Query("nextInt", "A whole number that is at least 0 and less than until.", drawn(s, nextInt)),
		godata.Query("nextDouble", "A number that is at least 0 and less than 1.", drawn(s, nextDouble)),
		godata.Query("nextBytes", "Random bytes.", drawn(s, nextBytes)),
		godata.Query("uuid", "A version 4 UUID.", drawn(s, nextUUID)),
	)
}

type source struct{ Config }

type stream struct {
	sync.Mutex
	*rand.ChaCha8
}

// stream is new for each call, unless there is a seed: only then does a run have state to lose.
func (s *source) stream(ctx context.Context) (*stream, error) {
	var key [32]byte
	if s.Seed == nil {
		_, err := secure.Read(key[:])
		return &stream{ChaCha8: rand.NewChaCha8(key)}, err
	}
	own, err := effects.CallOf(ctx).Scope.State(s, func() (any, error) {
		_, err := binary.Encode(key[:], binary.LittleEndian, *s.Seed)
		return &stream{ChaCha8: rand.NewChaCha8(key)}, err
	})
	seeded, _ := own.(*stream)
	return seeded, err
}

func drawn[A, R any](s *source, draw func(*rand.ChaCha8, A) (R, error)) func(context.Context, A) (R, error) {
	return func(ctx context.Context, args A) (none R, err error) {
		from, err := s.stream(ctx)
		if err != nil {
			return none, err
		}
		from.Lock()
		defer from.Unlock()
		return draw(from.ChaCha8, args)
	}
}

func invalid(message string) error {
	return &effects.HostError{Code: "invalid_argument", Message: message}
}

func nextInt(from *rand.ChaCha8, args struct{ Until int64 }) (int64, error) {
	if args.Until <= 0 {
		return 0, invalid("until must be more than 0")
	}
	return rand.New(from).Int64N(args.Until), nil
}

func nextDouble(from *rand.ChaCha8, _ struct{}) (float64, error) {
	return rand.New(from).Float64(), nil
}

func nextBytes(from *rand.ChaCha8, args struct{ Size int64 }) ([]byte, error) {
	if args.Size < 0 || args.Size > MaxBytes {
		return nil, invalid(fmt.Sprintf("size must be from 0 to %d", MaxBytes))
	}
	data := make([]byte, args.Size)
	_, err := from.Read(data)
	return data, err
}

func nextUUID(from *rand.ChaCha8, _ struct{}) (string, error) {
	id, err := uuid.NewRandomFromReader(from)
	return id.String(), err
}
