package api

import (
	"encoding/json"
	"net/http"

	"github.com/effc/effc/internal/service"
	"github.com/effc/effc/internal/web"
	"github.com/effc/effc/journal"
)

// pending shows arguments whole, whatever their labels, since they are what is approved.
func (c *call) pending() error {
	pending, err := c.tenant.Pending(c.Context())
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, map[string]any{"pending": pending})
}

func (c *call) approve() error {
	return c.acknowledge(c.tenant.Approve(c.Context(), c.PathValue("call"), c.who.Name))
}

func (c *call) deny() error {
	return c.acknowledge(c.tenant.Deny(c.Context(), c.PathValue("call"), c.who.Name))
}

func (c *call) settle() error {
	var form struct {
		Outcome journal.Outcome `json:"outcome"`
		Result  json.RawMessage `json:"result"`
	}
	if err := web.Unmarshal(c.body, &form); err != nil {
		return err
	}
	return c.acknowledge(c.tenant.Settle(c.Context(), c.PathValue("call"), c.who.Name, form.Outcome, form.Result))
}

// acknowledge leaves out the run's result and output, which are for its submitter.
func (c *call) acknowledge(run *service.Run, err error) error {
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, map[string]any{"run_id": run.RunID, "status": run.Status})
}
