package api

import (
	"errors"
	"net/http"
	"slices"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/service"
	"github.com/effc/effc/internal/web"
)

// scriptName is what messages call a script that is given as one text.
const scriptName = "script.effc"

// maxFiles and maxFileName are far above any real script's.
const maxFiles, maxFileName = 1000, 1024

// scriptForm is the part of a body that holds a script.
type scriptForm struct {
	Script *string `json:"script"`
	Files  []struct {
		Name string `json:"name"`
		Text string `json:"text"`
	} `json:"files"`
}

func (f scriptForm) sources() (sources []effc.Source, _ error) {
	switch {
	case (f.Script == nil) == (len(f.Files) == 0):
		return nil, web.Invalidf("give either `script` or `files`")
	case f.Script != nil:
		return []effc.Source{{Name: scriptName, Text: []byte(*f.Script)}}, nil
	case len(f.Files) > maxFiles:
		return nil, web.Invalidf("files: a script has at most %d", maxFiles)
	}
	for i, file := range f.Files {
		if file.Name == "" || len(file.Name) > maxFileName {
			return nil, web.Invalidf("files[%d].name: expected 1 to %d bytes", i, maxFileName)
		}
		sources = append(sources, effc.Source{Name: file.Name, Text: []byte(file.Text)})
	}
	return sources, nil
}

// codeForm is a scriptForm that may name an artifact instead.
type codeForm struct {
	scriptForm
	Artifact string `json:"artifact"`
}

func (f codeForm) code() (code service.Code, err error) {
	switch written := f.Script != nil || len(f.Files) > 0; {
	case written == (f.Artifact != ""):
		err = web.Invalidf("give one of `script`, `files` and `artifact`")
	case written:
		code.Sources, err = f.sources()
	default:
		code.Artifact = f.Artifact
	}
	return code, err
}

func (c *call) sources() ([]effc.Source, error) {
	var form scriptForm
	if err := web.Unmarshal(c.body, &form); err != nil {
		return nil, err
	}
	return form.sources()
}

func (c *call) effects() error {
	host := c.tenant.Host()
	return c.reply(http.StatusOK, map[string]any{"allowed": append([]string{}, host.Allowed()...), "declarations": host.Describe(c.param("word"))})
}

func (c *call) check() error {
	types, typesErr := c.flag("types", false)
	asActor, actorErr := c.flag("actor", false)
	sources, err := c.sources()
	if err := errors.Join(err, typesErr, actorErr); err != nil {
		return err
	}
	check := c.tenant.Check
	if asActor {
		check = c.tenant.CheckActor
	}
	report, err := check(c.Context(), sources)
	if report == nil {
		return err
	}
	if !types {
		report.Functions = nil
	}
	return c.reply(http.StatusOK, struct {
		Status effc.Status `json:"status"`
		*effc.Report
	}{effc.StatusOf(err), report})
}

func (c *call) compile() error {
	asActor, flagErr := c.flag("actor", false)
	sources, err := c.sources()
	if err := errors.Join(err, flagErr); err != nil {
		return err
	}
	if asActor {
		return c.kept(c.tenant.Compile(c.Context(), sources, effc.AsActor()))
	}
	return c.kept(c.tenant.Compile(c.Context(), sources))
}

func (c *call) upload() error { return c.kept(c.tenant.Upload(c.Context(), c.body)) }

func (c *call) kept(artifact *service.Artifact, err error) error {
	if diagnostics, rejected := errors.AsType[effc.Diagnostics](err); rejected {
		return c.reply(http.StatusUnprocessableEntity, struct {
			*web.Error
			Diagnostics effc.Diagnostics `json:"diagnostics"`
			Addition    *effc.Addition   `json:"addition,omitempty"`
		}{web.ErrorOf(err), diagnostics, effc.AdditionOf(err)})
	} else if err != nil {
		return err
	}
	c.w.Header().Set("Location", "/v1/artifacts/"+artifact.ID)
	return c.reply(http.StatusCreated, artifact)
}

func (c *call) artifacts() error {
	ids, err := c.tenant.Artifacts(c.Context())
	if err != nil {
		return err
	}
	slices.Sort(ids)
	return c.reply(http.StatusOK, map[string]any{"artifacts": append([]string{}, ids...)})
}

func (c *call) artifact() error {
	artifact, err := c.tenant.Artifact(c.Context(), c.PathValue("artifact"))
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, artifact)
}

func (c *call) download() error {
	signed, err := c.tenant.Download(c.Context(), c.PathValue("artifact"))
	if err != nil {
		return err
	}
	return c.send("application/octet-stream", signed)
}

func (c *call) deleteArtifact() error {
	if err := c.tenant.DeleteArtifact(c.Context(), c.PathValue("artifact")); err != nil {
		return err
	}
	return c.done()
}
