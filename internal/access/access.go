// Package access reads the token file of `effc serve`: who its tenants are, what each may use, and which token stands
// for whom. docs/http.md describes the file.
package access

import (
	"encoding/json"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/web"
)

// DefaultTenant is the tenant of a bare token, and of a lease that names no holder.
const DefaultTenant = "default"

// Role is what a credential is for. Each has exactly one, so whoever submits a call cannot approve it.
type Role string

// The roles.
const (
	Submitter Role = "submitter"
	Approver  Role = "approver"
	Auditor   Role = "auditor"
	// Monitor belongs to no tenant.
	Monitor Role = "monitor"
	// Lessee is the role of whoever bears a lease instead of a token.
	Lessee Role = "lease"
)

// Credential says who has made a request.
type Credential struct {
	Tenant, Name string
	Role         Role
	// Context is what the contract's conditions see.
	Context json.RawMessage
	// Lease is the token of a Lessee.
	Lease string
}

// File is a token file that has been read. It does not change, and keeps only the digests of tokens.
type File struct {
	// Guessable says that the file is one bare token, which is too short to face a network.
	Guessable bool

	tenants map[string]tenant
	tokens  map[web.Digest]Credential
}

type tenant struct {
	quota   effc.Quota
	context map[string]json.RawMessage
}

// Find gives the credential of a token.
func (f *File) Find(token string) (Credential, bool) {
	credential, found := f.tokens[web.DigestOf(token)]
	return credential, found && token != ""
}

// OfLease gives the credential of a lease, if it is for one of the tenants. Only the issuer's block can say which,
// since any holder can write the others. The caller must still check that the lease is in force.
func (f *File) OfLease(held *effc.Lease) (Credential, bool) {
	name := held.Blocks()[0].Holder
	if name == "" {
		name = DefaultTenant
	}
	_, found := f.tenants[name]
	credential := f.credential(name, "lease "+held.ID(), Lessee, nil)
	credential.Lease = held.Token()
	return credential, found
}

// Quota gives a tenant's quota. One that the file does not name has the defaults.
func (f *File) Quota(tenant string) effc.Quota { return f.tenants[tenant].quota }

func (f *File) credential(tenant, name string, role Role, own map[string]json.RawMessage) Credential {
	facts := map[string]any{}
	for _, given := range []map[string]json.RawMessage{f.tenants[tenant].context, own} {
		for key, value := range given {
			facts[key] = value
		}
	}
	facts["tenant"], facts["principal"] = tenant, name
	context, _ := json.Marshal(facts) // its values have been encoded before
	return Credential{Tenant: tenant, Name: name, Role: role, Context: context}
}
