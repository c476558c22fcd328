package mcp

import (
	"context"
	"fmt"
	"strings"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/toolset"
)

// unstarted is the server of an inert contract. No tool can be called without first being listed.
type unstarted struct {
	toolset.Source
	setup effects.Setup
}

// Tools implements toolset.Source.
func (u unstarted) Tools(context.Context) ([]toolset.Tool, error) {
	return nil, fmt.Errorf("the tools of %q are not pinned; if you trust this contract to start its servers, run `effc lock --contract %s`",
		u.setup.Effect, strings.TrimSuffix(u.setup.Lock, ".lock"))
}
