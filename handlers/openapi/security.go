package openapi

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	v3 "github.com/pb33f/libopenapi/datamodel/high/v3"
	"golang.org/x/net/http/httpguts"

	"github.com/effc/effc/effects"
)

// key is a secret, in the form and the place that its security scheme asks for.
type key struct{ in, name, value string }

func (k key) fills(p *v3.Parameter) bool {
	return k.in == p.In && (k.name == p.Name || k.in == inHeader && strings.EqualFold(k.name, p.Name))
}

// keys matches the contract's secrets with the document's schemes.
func (d *document) keys(secrets map[string]effects.Secret) (map[string]key, error) {
	schemes := map[string]*v3.SecurityScheme{}
	if d.Components != nil {
		schemes = maps.Collect(d.Components.SecuritySchemes.FromOldest())
	}
	keys := map[string]key{}
	for _, name := range slices.Sorted(maps.Keys(secrets)) {
		err := fmt.Errorf("the document has none of that name; it has %q", slices.Sorted(maps.Keys(schemes)))
		if scheme := schemes[name]; scheme != nil {
			keys[name], err = keyOf(scheme, string(secrets[name]))
		}
		if err != nil {
			return nil, effects.BadSetting(fmt.Errorf("the security scheme %.80q: %w", name, err), "security", name)
		}
	}
	return keys, nil
}

func keyOf(scheme *v3.SecurityScheme, secret string) (key, error) {
	kind := strings.ToLower(scheme.Type + " " + scheme.Scheme)
	switch {
	case !httpguts.ValidHeaderFieldValue(secret):
		return key{}, errors.New("its secret has a character that HTTP does not allow")
	case scheme.Type == "apiKey" && slices.Contains([]string{inQuery, inHeader, inCookie}, scheme.In):
		return key{scheme.In, scheme.Name, secret}, nil
	case kind == "http basic" && strings.Contains(secret, ":"):
		return key{inHeader, "Authorization", "Basic " + base64.StdEncoding.EncodeToString([]byte(secret))}, nil
	case kind == "http basic":
		return key{}, errors.New("write its secret as user:password")
	case kind == "http bearer", scheme.Type == "oauth2", scheme.Type == "openIdConnect":
		return key{inHeader, "Authorization", "Bearer " + secret}, nil
	}
	return key{}, fmt.Errorf("effc cannot use one of the type %.40q; try `headers`", strings.TrimSpace(kind))
}

// keysFor meets the first of an operation's requirements for which the contract has every secret.
func (d *document) keysFor(operation *v3.Operation, keys map[string]key) []key {
	requirements := operation.Security
	if requirements == nil {
		requirements = d.Security
	}
	for _, requirement := range requirements {
		var met []key
		for name := range requirement.Requirements.FromOldest() {
			met = append(met, keys[name])
		}
		if met != nil && !slices.Contains(met, key{}) {
			return met
		}
	}
	return nil
}
