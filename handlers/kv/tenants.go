package kv

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/godata"
)

// entryCost is what an entry takes of a tenant's storage, apart from its key and value.
const entryCost = 32

// ForTenant implements effects.Partitioned. The tenant's file has the name of the host's, in effc-tenants/KEY beside it.
func (h *Handler) ForTenant(tenant effects.Tenant) (_ effects.Handler, err error) {
	own := &Handler{config: h.config, storage: tenant.Storage}
	own.config.Path = filepath.Join(tenant.Directory(filepath.Dir(h.config.Path)), filepath.Base(h.config.Path))
	own.Effect, err = godata.Implement(h.Signature(), operationsOf(own)...)
	return own, err
}

// Stored implements effects.Measurable. It makes no file.
func (h *Handler) Stored(ctx context.Context) (bytes int64, err error) {
	if _, err := os.Stat(h.config.Path); errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	err = h.read(ctx, func(db *sql.DB) error {
		return db.QueryRowContext(ctx, `SELECT bytes + ? * (SELECT count(*) FROM entries) FROM usage`, entryCost).Scan(&bytes)
	})
	return bytes, err
}

// charge comes before the transaction, since it may measure this very store.
func (h *Handler) charge(ctx context.Context, key, value string) error {
	full := h.storage.Charge(ctx, int64(entryCost+len(key)+len(value)))
	if full == nil {
		return nil
	}
	if old, err := h.get(ctx, keyArgs{key}); err == nil && old != nil {
		return h.storage.Charge(ctx, int64(len(value)-len(*old)))
	}
	return full
}
