package api

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/service"
	"github.com/effc/effc/internal/web"
)

func (c *call) actors() error {
	limit, err := c.count("limit", usualPage, 1, maxPage)
	if err != nil {
		return err
	}
	names, err := c.tenant.Actors(c.Context(), c.param("after"), int(limit))
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, map[string]any{"actors": append([]string{}, names...)})
}

// programForm is the body that gives an actor its program.
type programForm struct {
	codeForm
	grantForm
}

func (c *call) createActor() error {
	var form programForm
	if err := web.Unmarshal(c.body, &form); err != nil {
		return err
	}
	code, err := form.code()
	if err != nil {
		return err
	}
	return c.tell(c.tenant.CreateActor(c.Context(), c.PathValue("actor"), code, c.grant(form.grantForm)))
}

func (c *call) upgradeActor() error {
	var form struct {
		programForm
		Discard []string `json:"discard"`
	}
	if err := web.Unmarshal(c.body, &form); err != nil {
		return err
	}
	code, err := form.code()
	if err != nil {
		return err
	}
	return c.tell(c.tenant.UpgradeActor(c.Context(), c.PathValue("actor"), code, c.grant(form.grantForm), form.Discard))
}

func (c *call) callActor() error {
	var form struct {
		grantForm
		Entry string          `json:"entry"`
		Input json.RawMessage `json:"input"`
	}
	key, keyErr := c.idempotencyKey()
	if err := errors.Join(web.Unmarshal(c.body, &form), keyErr); err != nil {
		return err
	}
	if form.Entry == "" {
		return web.Invalidf("entry: name the `export fun` to call")
	}
	message := service.ActorCall{Grant: c.grant(form.grantForm), Entry: form.Entry, Input: form.Input, IdempotencyKey: key}
	return c.tell(c.tenant.CallActor(c.Context(), c.PathValue("actor"), message))
}

// inspectActor hides all that an actor holds if any of it has labels, since they are not kept for each variable.
func (c *call) inspectActor() error {
	labelled, err := c.labelled()
	if err != nil {
		return err
	}
	info, err := c.tenant.InspectActor(c.Context(), c.PathValue("actor"))
	if err != nil {
		return err
	}
	if len(info.Labels) > 0 && !labelled {
		info.Withheld, info.State, info.Alarms, info.Failures = true, nil, []effc.ActorAlarm{}, []effc.ActorFailure{}
		info.Pending = withoutLabelled(info.Pending)
	}
	return c.reply(http.StatusOK, info)
}

func (c *call) deleteActor() error {
	if err := c.tenant.DeleteActor(c.Context(), c.PathValue("actor")); err != nil {
		return err
	}
	return c.done()
}
