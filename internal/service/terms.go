package service

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/service/store"
	"github.com/effc/effc/lease"
)

// terms lets a relay's contract narrow what workers do for it.
type terms struct {
	// own is this process's contract without its handlers. imposed names the record of a relay's terms.
	own     json.RawMessage
	imposed string
	// known holds the imposition of each relay's terms, by name.
	known sync.Map
}

type storedTerms struct {
	Contract json.RawMessage   `json:"contract,omitempty"`
	Budget   map[string]string `json:"budget,omitempty"`
}

func (s *Service) publishTerms() (err error) {
	if s.config.Contract != nil {
		if s.terms.own, err = s.config.Contract.Terms(); err != nil {
			return err
		}
	}
	if !s.config.Relay {
		return nil
	}
	value, err := encode(storedTerms{s.terms.own, s.config.Budget})
	if err != nil {
		return err
	}
	s.terms.imposed = hashOf(value)
	_, err = s.backend.Swap(s.taking, store.Key{Kind: kindTerms, Name: s.terms.imposed}, 0, value, store.Keep{Durable: true})
	if errors.Is(err, store.ErrChanged) {
		return nil
	}
	return ofStore(err)
}

// imposition holds a run to the terms of the relay that accepted it.
type imposition struct{ contract, budget []effc.RunOption }

func (s *Service) termsOf(ctx context.Context, name string) (imposed imposition, _ error) {
	if name == "" {
		return imposed, nil
	}
	if known, found := s.terms.known.Load(name); found {
		return known.(imposition), nil
	}
	stored, err := s.backend.Get(ctx, store.Key{Kind: kindTerms, Name: name})
	if err != nil {
		return imposed, outage(err)
	}
	read, err := decode[storedTerms](stored.Value)
	if err != nil {
		return imposed, err
	}
	if imposed.budget, err = budgetOptions(read.Budget); err != nil {
		return imposed, err
	}
	if read.Contract != nil && !bytes.Equal(read.Contract, s.terms.own) {
		narrower, err := contractWithin(read.Contract, s.root.Allowed())
		if err != nil {
			return imposed, err
		}
		imposed.contract = []effc.RunOption{effc.WithContract(narrower)}
	}
	s.terms.known.Store(name, imposed)
	return imposed, nil
}

// contractWithin leaves out the rules for operations that this worker refuses anyway, and may not even know.
func contractWithin(text json.RawMessage, allowed []string) (*effc.Contract, error) {
	var sections, rules map[string]json.RawMessage
	err := json.Unmarshal(text, &sections)
	if err == nil && sections["allow"] != nil {
		if err = json.Unmarshal(sections["allow"], &rules); err == nil {
			maps.DeleteFunc(rules, func(name string, _ json.RawMessage) bool {
				effect, all := strings.CutSuffix(name, "*")
				return !slices.ContainsFunc(allowed, func(known string) bool { return known == name || all && strings.HasPrefix(known, effect) })
			})
			sections["allow"], err = json.Marshal(rules)
		}
	}
	if err == nil {
		text, err = json.Marshal(sections)
	}
	if err != nil {
		return nil, err
	}
	return effc.ParseContract("the server's contract", text)
}

// revocationInterval is how often each machine gives and takes the names of revoked leases.
const revocationInterval = time.Second

// shareRevocations needs no trust, since a revocation can only take away.
func (s *Service) shareRevocations(ctx context.Context) error {
	shared, err := s.backend.Names(ctx, kindRevoked, "")
	if err != nil {
		return err
	}
	own, err := s.root.RevokedLeases()
	if err != nil {
		return err
	}
	slices.Sort(shared)
	for _, id := range own {
		if _, known := slices.BinarySearch(shared, id); !known {
			err = errors.Join(err, mark(ctx, s.backend, store.Key{Kind: kindRevoked, Name: id}, store.Keep{Durable: true}))
		}
	}
	for _, id := range shared {
		if _, known := slices.BinarySearch(own, id); !known && lease.IsID(id) {
			err = errors.Join(err, s.root.RevokeLease(id))
		}
	}
	return err
}
