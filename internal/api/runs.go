package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/access"
	"github.com/effc/effc/internal/service"
	"github.com/effc/effc/internal/web"
)

const maxIdempotencyKey = 255

// grantForm is the part of a body that narrows what a script is given.
type grantForm struct {
	Budget map[string]json.RawMessage `json:"budget"`
	Lease  string                     `json:"lease"`
}

// grant takes the principal and the context from the credential, so that no request can choose them.
func (c *call) grant(f grantForm) service.Grant {
	grant := service.Grant{Principal: c.who.Name, Context: c.who.Context, Budget: map[string]string{}}
	grant.Leases = slices.DeleteFunc([]string{c.who.Lease, f.Lease}, func(token string) bool { return token == "" })
	for name, amount := range f.Budget {
		text := string(amount)
		_ = json.Unmarshal(amount, &text) // a number stays as it is written
		grant.Budget[name] = text
	}
	return grant
}

// idempotencyKey is the credential's own, so that two clients of one tenant need not agree on theirs.
func (c *call) idempotencyKey() (string, error) {
	switch keys := c.Header.Values("Idempotency-Key"); {
	case len(keys) == 0:
		return "", nil
	case len(keys) > 1 || keys[0] == "" || len(keys[0]) > maxIdempotencyKey:
		return "", web.Invalidf("Idempotency-Key: expected one key of 1 to %d bytes", maxIdempotencyKey)
	default:
		return fmt.Sprintf("%x", web.DigestOf(c.who.Name+"\n"+keys[0])), nil
	}
}

func (c *call) request() (service.Request, error) {
	var form struct {
		codeForm
		grantForm
		Entry    string          `json:"entry"`
		Input    json.RawMessage `json:"input"`
		Priority effc.Priority   `json:"priority"`
	}
	if err := web.Unmarshal(c.body, &form); err != nil {
		return service.Request{}, err
	}
	code, codeErr := form.code()
	key, keyErr := c.idempotencyKey()
	grant := c.grant(form.grantForm)
	return service.Request{
		Sources: code.Sources, Artifact: code.Artifact, Entry: form.Entry, Input: form.Input, Priority: form.Priority, IdempotencyKey: key,
		Principal: grant.Principal, Budget: grant.Budget, Leases: grant.Leases, Context: grant.Context,
	}, errors.Join(codeErr, keyErr)
}

func (c *call) submit() error {
	seconds, waitErr := c.count("wait", maxWait, 0, maxWait)
	request, err := c.request()
	if err := errors.Join(err, waitErr); err != nil {
		return err
	}
	if seconds == 0 {
		return c.tell(c.tenant.Submit(c.Context(), request))
	}
	ctx, cancel := c.within(seconds)
	defer cancel()
	return c.tell(c.tenant.Run(ctx, request))
}

// tell answers with how a run stands. However the script has fared, the request has succeeded.
func (c *call) tell(run *service.Run, err error) error {
	if err != nil {
		return err
	}
	if run.Repeated {
		c.w.Header().Set("Idempotent-Replayed", "true")
	}
	status := http.StatusOK
	if !run.Settled() {
		status = http.StatusAccepted
		c.w.Header().Set("Location", "/v1/runs/"+run.RunID)
	}
	return c.reply(status, forAuthor(run))
}

// forAuthor gives a run as its script's author may see it. The contract governs what the result and the output show,
// but not the arguments of a call that waits.
func forAuthor(run *service.Run) *service.Run {
	shown := *run
	shown.Pending = withoutLabelled(run.Pending)
	return &shown
}

// withoutLabelled hides the arguments of calls that have labels.
func withoutLabelled(pending []effc.Pending) []effc.Pending {
	pending = append([]effc.Pending{}, pending...)
	for i := range pending {
		if len(pending[i].Labels) > 0 {
			pending[i].Args = nil
		}
	}
	return pending
}

// runID gives the run that the path names. A lease is for less than its tenant may do, so it finds only its own runs.
func (c *call) runID() (string, error) {
	id := c.PathValue("run")
	if c.who.Role != access.Lessee {
		return id, nil
	}
	by, err := c.tenant.StartedBy(c.Context(), id)
	if errors.Is(err, service.ErrNotFound) || err == nil && by != c.who.Name {
		err = web.Errorf(http.StatusNotFound, "not_found", "there is no run %.80q under this lease", id)
	}
	return id, err
}

func (c *call) run() error {
	seconds, waitErr := c.count("wait", 0, 0, maxWait)
	id, err := c.runID()
	if err := errors.Join(waitErr, err); err != nil {
		return err
	}
	if seconds == 0 {
		return c.tell(c.tenant.Get(c.Context(), id))
	}
	ctx, cancel := c.within(seconds)
	defer cancel()
	return c.tell(c.tenant.Wait(ctx, id))
}

func (c *call) cancel() error {
	id, err := c.runID()
	if err != nil {
		return err
	}
	return c.tell(c.tenant.Cancel(c.Context(), id, c.who.Name))
}

func (c *call) resume() error {
	id, err := c.runID()
	if err != nil {
		return err
	}
	return c.acknowledge(c.tenant.Resume(c.Context(), id))
}
