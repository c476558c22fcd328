package effects

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
)

// TenantsDirectory is the name of each directory in which tenants' files are kept. No script's path leads through one.
const TenantsDirectory = "effc-tenants"

// Tenant is whom a scope works for. Outside any scope it is the zero value.
type Tenant struct {
	// Name is as the host gave it, and may hold any character.
	Name string
	// Storage is the tenant's account of what it keeps.
	Storage *TenantStorage
}

// Key stands for the tenant in a path, a subject or a label. It has at most 64 of a-z, 0-9, - and _, and no other
// tenant has it. A name that is a short word of a-z, 0-9 and - is its own key.
func (t Tenant) Key() string {
	const longest, hashBytes = 31, 16
	plain := strings.TrimLeft(strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || r == '-' {
			return r
		}
		return -1
	}, strings.ToLower(t.Name)), "-")
	// Windows keeps some words for devices.
	if plain == t.Name && len(plain) <= 2*longest && filepath.IsLocal(plain) {
		return plain
	}
	hash := sha256.Sum256([]byte(t.Name))
	return fmt.Sprintf("%.*s_%x", longest, plain, hash[:hashBytes])
}

// Directory is the tenant's own place within a directory that tenants have in common. It may not exist yet.
func (t Tenant) Directory(common string) string {
	return filepath.Join(common, TenantsDirectory, t.Key())
}

type tenantKey struct{}

// WithTenant gives the context of a scope's work.
func WithTenant(ctx context.Context, tenant Tenant) context.Context {
	return context.WithValue(ctx, tenantKey{}, tenant)
}

// TenantOf tells a handler whose run has called it.
func TenantOf(ctx context.Context) Tenant {
	tenant, _ := ctx.Value(tenantKey{}).(Tenant)
	return tenant
}

// Partitioned is a handler that keeps data, of which each tenant is to have its own.
type Partitioned interface {
	// ForTenant makes a handler with the same signature that shares no data with any other. It should open nothing
	// until it is used. If it is an io.Closer, it is closed with its scope.
	ForTenant(Tenant) (Handler, error)
}
