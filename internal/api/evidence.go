package api

import (
	"errors"
	"net/http"
	"path"
	"slices"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/access"
	"github.com/effc/effc/internal/records"
	"github.com/effc/effc/internal/web"
	"github.com/effc/effc/journal"
)

// The default and the most of what a list has.
const usualPage, maxPage = 100, 1000

func (c *call) list() error {
	limit, limitErr := c.count("limit", usualPage, 1, maxPage)
	since, sinceErr := c.moment("since")
	until, untilErr := c.moment("until")
	if err := errors.Join(limitErr, sinceErr, untilErr); err != nil {
		return err
	}
	filter := journal.Filter{
		Since: since, Until: until, Limit: int(limit), Parent: c.param("parent"), Status: c.param("status"),
		Operation: c.param("operation"), Decision: effects.Verdict(c.param("decision")),
	}
	if _, err := path.Match(filter.Operation, ""); err != nil {
		return web.Invalidf("operation: expected a pattern such as mail.*")
	}
	if !slices.Contains([]effects.Verdict{"", effects.Allow, effects.Deny, effects.Ask}, filter.Decision) {
		return web.Invalidf("decision: expected allow, deny or ask")
	}
	if filter.Status != "" && !slices.Contains(records.Statuses(), filter.Status) {
		return web.Invalidf("status: expected one of %v", records.Statuses())
	}
	runs, err := c.tenant.List(c.Context(), filter)
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, map[string]any{"runs": runs})
}

// labelled reports whether an auditor has asked for the values that have labels.
func (c *call) labelled() (bool, error) {
	asked, err := c.flag("labelled", false)
	if asked && c.who.Role != access.Auditor {
		return false, forbiddenf("only an auditor may see values that have labels")
	}
	return asked, err
}

func (c *call) evidence() error {
	labelled, labelledErr := c.labelled()
	values, valuesErr := c.flag("values", true)
	id, err := c.runID()
	if err := errors.Join(labelledErr, valuesErr, err); err != nil {
		return err
	}
	run, err := c.tenant.Verify(c.Context(), id)
	if err != nil {
		return err
	}
	if !labelled {
		run = run.WithoutLabelled()
	}
	evidence := records.NewEvidence(run, values)
	if !labelled && c.who.Role != access.Approver {
		evidence.Pending = withoutLabelled(evidence.Pending)
	}
	if c.who.Role != access.Auditor {
		evidence.Events[0].Context = nil // it is the operator's, and scripts cannot read it either
	}
	return c.reply(http.StatusOK, evidence)
}

func (c *call) erase() error {
	if err := c.tenant.Erase(c.Context(), c.PathValue("run")); err != nil {
		return err
	}
	return c.done()
}

func (c *call) replay() error {
	labelled, err := c.labelled()
	if err != nil {
		return err
	}
	evidence, err := c.tenant.Evidence(c.Context(), c.PathValue("run"))
	if err != nil {
		return err
	}
	if labels := evidence.Labels(); len(labels) > 0 && !labelled {
		return forbiddenf("the run has %s data, which a replay may show; ask with labelled=true", labels)
	}
	run, err := c.tenant.Replay(c.Context(), evidence.ID)
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, run)
}
