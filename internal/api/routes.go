package api

import (
	"context"
	_ "embed"
	"net/http"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/effc/effc/internal/access"
)

type route struct {
	pattern string
	// roles is nil for a route that needs no credential, and tells nothing of any tenant.
	roles  []access.Role
	handle func(*call) error
	// query names the parameters that it takes.
	query []string
	// takesBody is set if handle reads the body. Any other route refuses one.
	takesBody bool
}

func routes() []route {
	var (
		submitters = []access.Role{access.Submitter}
		authors    = []access.Role{access.Submitter, access.Lessee}
		approvers  = []access.Role{access.Approver}
		auditors   = []access.Role{access.Auditor}
		owners     = []access.Role{access.Submitter, access.Auditor}
		members    = []access.Role{access.Submitter, access.Approver, access.Auditor}
	)
	to := func(pattern string, roles []access.Role, handle func(*call) error, query ...string) route {
		return route{pattern, roles, handle, query, false}
	}
	withBody := func(pattern string, roles []access.Role, handle func(*call) error, query ...string) route {
		return route{pattern, roles, handle, query, true}
	}
	return []route{
		to("GET /healthz", nil, (*call).health),
		to("GET /readyz", nil, (*call).readiness),
		to("GET /openapi.json", nil, (*call).description),
		to("GET /metrics", append(members, access.Monitor), (*call).metrics),

		to("GET /v1/effects", authors, (*call).effects, "word"),
		withBody("POST /v1/check", authors, (*call).check, "types", "actor"),
		withBody("POST /v1/compile", submitters, (*call).compile, "actor"),
		withBody("POST /v1/artifacts", submitters, (*call).upload),
		to("GET /v1/artifacts", submitters, (*call).artifacts),
		to("GET /v1/artifacts/{artifact}", submitters, (*call).artifact),
		to("GET /v1/artifacts/{artifact}/file", submitters, (*call).download),
		to("DELETE /v1/artifacts/{artifact}", submitters, (*call).deleteArtifact),

		withBody("POST /v1/runs", authors, (*call).submit, "wait"),
		to("GET /v1/runs/{run}", authors, (*call).run, "wait"),
		to("GET /v1/runs/{run}/output", authors, (*call).output, "offset"),
		to("POST /v1/runs/{run}/cancel", authors, (*call).cancel),
		to("POST /v1/runs/{run}/resume", append(authors, access.Approver), (*call).resume),

		to("GET /v1/pending", approvers, (*call).pending),
		to("POST /v1/pending/{call}/approve", approvers, (*call).approve),
		to("POST /v1/pending/{call}/deny", approvers, (*call).deny),
		withBody("POST /v1/pending/{call}/settle", approvers, (*call).settle),

		to("GET /v1/actors", owners, (*call).actors, "after", "limit"),
		to("GET /v1/actors/{actor}", owners, (*call).inspectActor, "labelled"),
		withBody("PUT /v1/actors/{actor}", submitters, (*call).createActor),
		withBody("POST /v1/actors/{actor}/calls", submitters, (*call).callActor),
		withBody("POST /v1/actors/{actor}/upgrade", submitters, (*call).upgradeActor),
		to("DELETE /v1/actors/{actor}", submitters, (*call).deleteActor),

		to("GET /v1/runs", members, (*call).list, "status", "operation", "decision", "parent", "since", "until", "limit"),
		to("GET /v1/runs/{run}/evidence", append(members, access.Lessee), (*call).evidence, "labelled", "values"),
		to("DELETE /v1/runs/{run}/evidence", auditors, (*call).erase),
		to("POST /v1/runs/{run}/replay", auditors, (*call).replay, "labelled"),
	}
}

// pingTimeout is how long the store may take to show that it is there.
const pingTimeout = 2 * time.Second

func (c *call) health() error { return c.reply(http.StatusOK, map[string]string{"status": "ok"}) }

func (c *call) readiness() error {
	ctx, cancel := context.WithTimeout(c.Context(), pingTimeout)
	defer cancel()
	if err := c.server.Service.Ready(ctx); err != nil {
		return err
	}
	return c.health()
}

//go:embed openapi.yaml
var description []byte

func (c *call) description() error {
	document, err := c.server.document()
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, document)
}

func readDescription() (document map[string]any, err error) {
	err = yaml.Unmarshal(description, &document)
	return document, err
}
